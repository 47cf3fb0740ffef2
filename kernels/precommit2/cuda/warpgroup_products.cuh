#pragma once

// Rows on Hopper's tensor cores. Every `mma.sync` holds up the S-boxes of the other warps, so here
// four warps issue far fewer and larger products together, with `wgmma`. That takes its tiles from
// shared memory.

#include "kernels/precommit2/cuda/rows.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "kernels/common/hopper.cuh"
#endif

namespace scalemark::precommit2 {

inline constexpr int warpgroup_warps = 4;
inline constexpr int warpgroup_hashes = warpgroup_warps * warp_lanes;

/// One state element of a warpgroup's hashes, as two A operands of 64 hashes. A warp has 16 rows of
/// each, which are the results that it receives.
struct WarpgroupElement {
  uint4 halves[2][2][warpgroup_hashes / 2];  ///< By half of a node, by operand and by row.
};

/// A tile as a B operand, in matrices of 8 columns and 16 bytes.
struct SharedTile {
  std::uint32_t words[strips][2][warp_lanes];
};

/// A warp's limbs. Before a partial round's product, their place holds the warp's rows of one more
/// A operand: the lower half of the unreduced element 0.
union WarpScratch {
  /// The padding keeps the same distance between all eights of a warpgroup.
  struct alignas(128) EightRows {
    uint4 halves[2][2][8];  ///< By half of a node, by operand and by row.
    uint4 padding[sizeof(SharedLimbs) / sizeof(uint4) / 2 - 32];
  };

  SharedLimbs limbs;
  EightRows lower[2];
};
static_assert(sizeof(WarpScratch) == sizeof WarpScratch::lower);

template <int width>
struct WarpgroupState {
  WarpgroupElement elements[width];
  WarpScratch scratch[warpgroup_warps];
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// Names matrices of 8 × 16 bytes, whose neighbours lie at these distances in bytes.
__device__ __forceinline__ std::uint64_t describe(const void* first, std::uint64_t to_next_bytes,
                                                  std::uint64_t to_next_eight) {
  return to_next_eight / 16 << 32 | to_next_bytes / 16 << 16 | hopper::describe_start(first);
}

__device__ __forceinline__ std::uint64_t describe(const SharedTile* tile) {
  return describe(tile, sizeof tile->words[0][0], sizeof tile->words[0]);
}

/// The description of what lies `count` objects further on. Only its lower word changes, and saying
/// so halves the instructions between two products.
template <typename Object>
__device__ __forceinline__ std::uint64_t advance(std::uint64_t description, std::uint32_t count) {
  constexpr std::uint32_t step = sizeof(Object) / 16;
  return description >> 32 << 32 | (static_cast<std::uint32_t>(description) + count * step);
}

/// A lane's words of a Tile.
using LaneTile = std::array<uint4, strips / 2>;

__device__ __forceinline__ LaneTile fetch_tile(const Tile& tile, int lane) {
  return {fetch_strips(tile, 0, lane), fetch_strips(tile, 1, lane)};
}

__device__ __forceinline__ void store_tile(SharedTile& to, const LaneTile& from, int lane) {
#pragma unroll
  for (int pair = 0; pair < strips / 2; ++pair) {
    to.words[2 * pair][0][lane] = from[pair].x;
    to.words[2 * pair][1][lane] = from[pair].y;
    to.words[2 * pair + 1][0][lane] = from[pair].z;
    to.words[2 * pair + 1][1][lane] = from[pair].w;
  }
}

// Inline assembly has no way to name an array of registers.
#define SCALEMARK_FOUR(use, sums) use(sums[0]), use(sums[1]), use(sums[2]), use(sums[3])
#define SCALEMARK_ROW(use, row)                                                          \
  SCALEMARK_FOUR(use, row[0]), SCALEMARK_FOUR(use, row[1]), SCALEMARK_FOUR(use, row[2]), \
      SCALEMARK_FOUR(use, row[3])
#define SCALEMARK_ROWS(use, rows) SCALEMARK_ROW(use, rows[0]), SCALEMARK_ROW(use, rows[1])
#define SCALEMARK_ONE_ROW(use, accumulates)                                  \
  asm volatile(                                                              \
      "wgmma.mma_async.sync.aligned.m64n32k32.s32.u8.u8 {"                   \
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15" \
      "}, {%16, %17, %18, %19}, %20, " accumulates ";"                       \
      : SCALEMARK_ROW(use, sums[operand])                                    \
      : SCALEMARK_FOUR("r", state[input][operand]), "l"(b))
#define SCALEMARK_TWO_ROWS(use, accumulates)                                           \
  asm volatile(                                                                        \
      "wgmma.mma_async.sync.aligned.m64n64k32.s32.u8.u8 {"                             \
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "         \
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31" \
      "}, %32, %33, " accumulates ";"                                                  \
      : SCALEMARK_ROWS(use, sums[operand])                                             \
      : "l"(a), "l"(b))

/// Collective over the warpgroup. The state is in registers, since the round overwrites it.
template <int width>
__device__ __forceinline__ LaneLimbs multiply_shared_row(const std::array<Operands, width>& state,
                                                         const SharedTile* tiles) {
  const std::uint64_t first_tile = describe(tiles);
  Words<4> sums[2][strips];
  hopper::begin_products();
#pragma unroll
  for (int input = 0; input < width; ++input) {
    const std::uint64_t b = advance<SharedTile>(first_tile, input);
#pragma unroll
    for (int operand = 0; operand < 2; ++operand) {
      if (input == 0) {
        SCALEMARK_ONE_ROW("=r", "0");
      } else {
        SCALEMARK_ONE_ROW("+r", "1");
      }
    }
  }
  hopper::close_products();
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SCALEMARK_ROWS("+r", sums)::"memory");
  return join_strips(sums[0], sums[1]);
}

/// Collective over the warpgroup: both rows of a partial round, straight from shared memory. The
/// tiles come in pairs, one for each element and a last one for the lower half of element 0.
template <int width>
__device__ __forceinline__ std::array<LaneLimbs, 2> multiply_shift_rows(
    const WarpgroupState<width>& state, Slots<width> slots, const SharedTile* tiles) {
  const auto& halves = state.elements[0].halves;
  const auto& lower = state.scratch[0].lower[0];
  const std::uint64_t first_element = describe(halves, sizeof halves[0], 8 * sizeof(uint4));
  const std::uint64_t lower_half = describe(&lower, sizeof lower.halves[0], sizeof lower);
  const std::uint64_t first_tile = describe(tiles);
  Words<4> sums[2][2][strips];
  hopper::begin_products();
#pragma unroll
  for (int input = 0; input <= width; ++input) {
    const std::uint64_t b = advance<SharedTile>(first_tile, 2 * input);
#pragma unroll
    for (int operand = 0; operand < 2; ++operand) {
      const std::uint64_t a =
          input == width ? advance<uint4>(lower_half, operand * 8)
                         : advance<uint4>(advance<WarpgroupElement>(first_element, slots[input]),
                                          operand * warpgroup_hashes / 2);
      if (input == 0) {
        SCALEMARK_TWO_ROWS("=r", "0");
      } else {
        SCALEMARK_TWO_ROWS("+r", "1");
      }
    }
  }
  hopper::close_products();
  asm volatile("wgmma.wait_group.sync.aligned 0;"
               : SCALEMARK_ROWS("+r", sums[0]), SCALEMARK_ROWS("+r", sums[1])::"memory");
  return {join_strips(sums[0][0], sums[1][0]), join_strips(sums[0][1], sums[1][1])};
}

#undef SCALEMARK_TWO_ROWS
#undef SCALEMARK_ONE_ROW
#undef SCALEMARK_ROWS
#undef SCALEMARK_ROW
#undef SCALEMARK_FOUR

#endif

}  // namespace scalemark::precommit2
