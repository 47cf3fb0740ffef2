#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/common/range.hpp"

namespace scalemark::nf {

/// An arc is a range of blocks that may go on from the last of all `blocks` to the first, so that
/// number `blocks` is block 0 again. These are its blocks before that point, and after it.
inline std::array<Range, 2> unrolled(Range arc, std::uint64_t blocks) {
  return {{{std::min(arc.begin, blocks), std::min(arc.end, blocks)},
           {std::max(arc.begin, blocks) - blocks, std::max(arc.end, blocks) - blocks}}};
}

}  // namespace scalemark::nf
