#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "harness/workloads/nf/matrix_download.hpp"
#include "harness/workloads/nf/matrix_part.hpp"
#include "harness/workloads/nf/request.hpp"
#include "harness/workloads/workload.hpp"

namespace scalemark::nf {

/// A rank's share of the matrix of matches, in host or device memory. A share that host memory
/// cannot hold passes through it in parts.
class HeldMatrix {
 public:
  /// Of the rank with the largest share, beside the counter's needs.
  static Needs needs_of(MatrixPlace place, const Task& task, int ranks, bool on_gpu);

  /// Collective.
  HeldMatrix(MatrixPlace place, const Context& context, const Task& task, AlignmentView alignment);

  void reset();
  /// For `counts`, see Counter::match().
  void compute(Counter& counter, std::uint32_t* counts, StageClock& clock);
  /// Compares some cells of every band with the reference. Throws WrongAnswer.
  void check() const;
  /// Collective. Adds the bytes that crossed the bus, and the flag `streamed` if a rank reused
  /// memory.
  void describe(Answer& answer) const;

 private:
  void check_part(const MatrixPart& part) const;

  Context context_;
  Task task_;
  AlignmentView alignment_;
  std::unique_ptr<Device> host_;
  Device& holder_;
  std::vector<MatrixPart> parts_;
  Buffer memory_;
  std::optional<MatrixDownload> download_;  // From a GPU to the host.
  std::uint64_t moved_bytes_ = 0;
};

}  // namespace scalemark::nf
