#pragma once

// How several GPUs divide the pairs so that each needs only about half of the rows. The ranks'
// shares of the blocks form a ring. A rank compares its share with itself, and with the half of the
// ring that follows it.

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/nf/counter.hpp"

namespace scalemark::nf {

/// Blocks that a rank gets in one transfer, and the tiles that it can count once it has them.
struct Leg {
  Range arc;  ///< It continues the rank's share or the leg before. See arc.hpp.
  std::array<Patch, 2> patches;
};

/// The legs of one rank, whose own blocks are share_of() all. Every rank has equally many. Together
/// with the tiles within each share, their patches hold every tile once.
std::vector<Leg> legs_of(std::uint64_t blocks, Share share);

}  // namespace scalemark::nf
