#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "harness/common/stage_clock.hpp"
#include "kernels/common/cpu_features.hpp"
#include "kernels/nf/counter.hpp"

namespace scalemark::nf {

/// Fills a matrix in pinned host memory from a GPU. Three things overlap: the GPU computes a band
/// of the upper triangle, the bus carries the one before, and host threads mirror what has arrived.
/// The bus takes over part of the lower triangle if the threads fall behind.
class MatrixDownload {
 public:
  static std::uint64_t device_bytes(const Task& task);

  MatrixDownload(Device& device, const Task& task);

  /// Returns when `target` is full, with the bytes that crossed the bus. For `counts`, see
  /// Counter::match().
  std::uint64_t run(Counter& counter, const BandTarget& target, std::uint32_t* counts,
                    StageClock& clock);

 private:
  static constexpr std::size_t slot_count = 3;

  /// A band in device memory.
  struct Slot {
    Buffer memory;
    Band band;
    Event filled;
    Event emptied;
  };

  void mirror(Counter& counter, const BandTarget& target, std::span<const Event> arrivals);
  Slot& next_slot();
  void compute(Slot& slot, Counter& counter, Band band, std::uint32_t* counts);
  Event copy(Slot& slot, Range partners, Cells to);
  void send_lower(Counter& counter, const BandTarget& target, std::uint64_t first_column);

  Device& device_;
  Task task_;
  std::uint32_t cell_bytes_;
  CpuFeatures features_ = detect_cpu_features();
  std::array<Slot, slot_count> slots_;
  std::shared_ptr<Queue> copies_;
  std::size_t computed_ = 0;
  std::uint64_t moved_bytes_ = 0;
  StageClock* clock_ = nullptr;  ///< During run().
};

}  // namespace scalemark::nf
