#pragma once

// Several GPUs load an alignment together. Each takes a share from its host, and the rest from the
// others.

#include "harness/workloads/workload.hpp"
#include "kernels/nf/counter.hpp"

namespace scalemark::nf {

/// False where loading all rows takes no longer than starting a transfer between ranks.
bool is_worth_gathering(const AlignmentView& alignment, int ranks);

/// Collective. Brings all rows to `counter` and packs them.
void gather_and_pack(PieceCounter& counter, const AlignmentView& alignment, const Context& context,
                     StageClock& clock);

}  // namespace scalemark::nf
