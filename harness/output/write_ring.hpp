#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "harness/common/thread_pool.hpp"
#include "kernels/common/device.hpp"

namespace scalemark {

struct RingShape {
  int slots = 8;  ///< There are as many threads, so this many writes can be in flight.
  std::size_t slot_bytes = std::size_t{8} << 20;  ///< A multiple of the page size.

  /// For Needs::host_bytes.
  std::size_t bytes() const { return slots * slot_bytes; }
};

/// The pinned buffers and the queues that carry data between a rank's device and its files. It is
/// made once, outside the timed region. It serves any number of OutputFiles and outlives them.
class WriteRing {
 public:
  /// A pinned buffer, which one task has to itself.
  class Slot {
   public:
    Slot(Device& device, std::byte* data);

    std::byte* data() const { return data_; }
    /// Waits for `after`, copies, and returns when that is done.
    void copy(void* to, const void* from, std::size_t bytes, const Event& after);

   private:
    Device& device_;
    std::byte* data_;
    std::shared_ptr<Queue> copies_;  ///< Null on the host, where the thread copies by itself.
  };

  explicit WriteRing(Device& device, RingShape shape = {});

  Device& device() const { return device_; }
  const RingShape& shape() const { return shape_; }

  /// Tasks start in order, each on the first slot that is free, so a slow write holds up no other.
  /// If `task` throws, the returned event throws the same.
  Event run(std::function<void(Slot&)> task);

 private:
  Device& device_;
  RingShape shape_;
  Buffer memory_;
  std::deque<Slot> slots_;
  std::mutex mutex_;
  std::vector<Slot*> free_slots_;
  ThreadPool threads_;
};

}  // namespace scalemark
