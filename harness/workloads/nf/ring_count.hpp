#pragma once

#include <memory>
#include <vector>

#include "harness/workloads/nf/ring_plan.hpp"
#include "harness/workloads/workload.hpp"

namespace scalemark::nf {

/// One rank's part in counting by the plan of ring_plan.hpp. It uploads its share, and counts
/// within that while the rows of the other ranks are under way.
class RingCount {
 public:
  /// `counter` and `context` must outlive it.
  RingCount(PieceCounter& counter, const AlignmentView& alignment, const Context& context);

  /// Collective. Overwrites `counts`, in device memory, with what this rank's pairs contribute.
  void run(std::uint32_t* counts, StageClock& clock);

 private:
  struct Shipment {
    std::vector<Transfer> sends;
    std::vector<Transfer> receives;
  };

  Range own_blocks_of(int rank) const;
  Range bytes_of(Range blocks) const;
  /// Adds the blocks of `share` that lie in `arc`.
  void add_transfers(int peer, Range share, Range arc, std::vector<Transfer>& transfers) const;
  Event upload(Range blocks) const;
  /// Extends the packed arc up to `end`.
  void pack_until(std::uint64_t end, StageClock& clock);

  PieceCounter& counter_;
  AlignmentView alignment_;
  const Context& context_;
  std::uint64_t blocks_;
  Range own_;
  std::vector<Leg> legs_;
  std::vector<Shipment> shipments_;  ///< By leg.
  Range packed_;
  std::shared_ptr<Queue> uploads_;
};

}  // namespace scalemark::nf
