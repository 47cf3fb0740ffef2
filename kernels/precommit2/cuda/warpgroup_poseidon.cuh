#pragma once

// The kernel for Hopper. Every `mma.sync` holds up the S-boxes of the other warps, so here four
// warps issue far fewer and larger products together, with `wgmma`. That takes its tiles from
// shared memory, which has room for those of all rounds but the two that change the basis.

#include "kernels/precommit2/cuda/rows.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "kernels/common/hopper.cuh"
#endif

namespace scalemark::precommit2 {

inline constexpr int warpgroup_warps = 4;
inline constexpr int warpgroup_hashes = warpgroup_warps * warp_lanes;
/// For a multiprocessor's registers, and for its shared memory at the largest width.
inline constexpr int most_warpgroups = 3;

/// One state element of a warpgroup's hashes, as two A operands of 64 hashes. A warp has 16 rows of
/// each, which are the results that it receives.
struct WarpgroupElement {
  uint4 halves[2][2][warpgroup_hashes / 2];  ///< By half of a node, by operand and by row.
};

/// A tile as a B operand, in matrices of 8 columns and 16 bytes.
struct SharedTile {
  std::uint32_t words[strips][2][warp_lanes];
};

/// The start of a block's shared memory.
template <int width>
struct SharedTiles {
  SharedTile mds[2 * width - 1];
  SharedTile shift[width][2];  ///< Both rows side by side, for one product.
};

/// Each warpgroup has one of these after the tiles.
template <int width>
struct WarpgroupState {
  WarpgroupElement elements[width];
  SharedLimbs limbs[warpgroup_warps];
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// Names matrices of 8 × 16 bytes, whose neighbours lie at these distances in bytes.
__device__ __forceinline__ std::uint64_t describe(const void* first, std::uint64_t to_next_bytes,
                                                  std::uint64_t to_next_eight) {
  constexpr std::uint32_t offset_bits = 0x3ffff;
  return to_next_eight / 16 << 32 | to_next_bytes / 16 << 16 |
         (shared_address(first) & offset_bits) / 16;
}

__device__ __forceinline__ std::uint64_t describe(const SharedTile* tile) {
  return describe(tile, sizeof tile->words[0][0], sizeof tile->words[0]);
}

/// What to add to a description for each further tile.
constexpr std::uint32_t tile_offset = sizeof(SharedTile) / 16;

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
__device__ __forceinline__ LaneLimbs multiply_mds_row(const std::array<Operands, width>& state,
                                                      const SharedTile* tiles) {
  const std::uint64_t first_tile = describe(tiles);
  Words<4> sums[2][strips];
  hopper::begin_products();
#pragma unroll
  for (int input = 0; input < width; ++input) {
    const std::uint64_t b = first_tile + input * tile_offset;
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

/// Collective over the warpgroup: both rows of a partial round, straight from shared memory.
template <int width>
__device__ __forceinline__ std::array<LaneLimbs, 2> multiply_shift_rows(
    const WarpgroupElement* elements, Slots<width> slots, const SharedTile* tiles) {
  const auto& halves = elements->halves;
  const std::uint64_t first_element = describe(elements, sizeof halves[0], 8 * sizeof(uint4));
  const std::uint64_t first_tile = describe(tiles);
  Words<4> sums[2][2][strips];
  hopper::begin_products();
#pragma unroll
  for (int input = 0; input < width; ++input) {
    const std::uint64_t b = first_tile + 2 * input * tile_offset;
#pragma unroll
    for (int operand = 0; operand < 2; ++operand) {
      const std::uint32_t bytes = slots[input] * sizeof halves + operand * sizeof halves[0][0];
      const std::uint64_t a = first_element + bytes / 16;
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

/// One thread's part in the hashes of its warpgroup.
template <int width>
class WarpgroupHash {
 public:
  __device__ __forceinline__ WarpgroupHash(const DeviceSchedule& schedule,
                                           const SharedTiles<width>& tiles,
                                           WarpgroupState<width>* states, int warp)
      : schedule_(schedule),
        tiles_(tiles),
        warpgroup_(warp / warpgroup_warps),
        lane_(threadIdx.x % warp_lanes),
        row_(warp % warpgroup_warps * 16 + lane_ % 16),
        elements_(states[warpgroup_].elements),
        limbs_(states[warpgroup_].limbs[warp % warpgroup_warps]) {}

  __device__ __forceinline__ Node compute(const Preimages& preimages, std::uint64_t hash) {
#pragma unroll 1
    for (int element = 0; element < width; ++element) {
      store(element, first_sbox(schedule_, preimages, hash, element));
    }
    slots_ = {};
#pragma unroll 1
    for (int index = 0; index < schedule_.round_count; ++index) {
      if (const Round round = schedule_.rounds[index]; round.shifts != 0) {
        shift_round(schedule_.constants + round.first_constant);
      } else {
        full_round(round);
      }
    }
    return canonical(join_halves(half(0, 0), half(0, 1)));
  }

 private:
  __device__ __forceinline__ uint4& half(int slot, int which) const {
    return elements_[slot].halves[which][lane_ / 16][row_];
  }

  __device__ __forceinline__ void store(int slot, const Node& node) const {
    split_halves(node, half(slot, 0), half(slot, 1));
  }

  __device__ __forceinline__ void shift_round(const Node* constants) {
    const Node addends[2] = {load_node(constants), load_node(constants + 1)};
    hopper::show_stores_to_products();
    asm volatile("bar.sync %0, %1;" ::"r"(warpgroup_ + 1), "n"(warpgroup_hashes) : "memory");
    const auto rows = multiply_shift_rows<width>(elements_, slots_, tiles_.shift[0]);
    slots_.shift(1);
    const Node first = gather_row(rows[0], addends[0], limbs_, lane_);
    store(slots_[1], gather_row(rows[1], addends[1], limbs_, lane_));
    store(0, sbox(first));
  }

  __device__ __forceinline__ void full_round(const Round& round) const {
    __syncwarp();
    std::array<Operands, width> state;
#pragma unroll
    for (int element = 0; element < width; ++element) {
      const auto& half_of_lane = elements_[slots_[element]].halves[lane_ / 16];
      state[element] = {load_operand(&half_of_lane[0][row_]), load_operand(&half_of_lane[1][row_])};
    }
#pragma unroll 1
    for (int row = 0; row < round.rows; ++row) {
      const int first = round.first_coefficient + row * round.row_stride;
      const LaneLimbs joined = round.row_stride == 1
                                   ? multiply_mds_row<width>(state, tiles_.mds + first)
                                   : multiply_row<width>(state, schedule_.tiles + first, lane_);
      Node value = gather_row(joined, load_node(schedule_.constants + round.first_constant + row),
                              limbs_, lane_);
      if (row < round.sboxes) {
        value = sbox(value);
      }
      store(slots_[row], value);
    }
  }

  const DeviceSchedule& schedule_;
  const SharedTiles<width>& tiles_;
  int warpgroup_;
  int lane_;
  int row_;  ///< In an operand.
  WarpgroupElement* elements_;
  SharedLimbs& limbs_;
  Slots<width> slots_;
};

/// Collective over the block.
template <int width>
__device__ __forceinline__ void load_tiles(const DeviceSchedule& schedule,
                                           SharedTiles<width>& shared, int warp) {
  const int lane = threadIdx.x % warp_lanes;
  const auto load = [&](SharedTile& to, const Tile& from) {
#pragma unroll
    for (int word = 0; word < 2 * strips; ++word) {
      to.words[word / 2][word % 2][lane] = from.operands[word / 4][lane][word % 4];
    }
  };
  for (int tile = warp; tile < 2 * width; tile += blockDim.x / warp_lanes) {
    load(shared.shift[tile % width][tile / width], schedule.shift_tiles[tile]);
    if (tile < 2 * width - 1) {
      load(shared.mds[tile], schedule.tiles[tile]);
    }
  }
  hopper::show_stores_to_products();
  __syncthreads();
}

#endif

/// A block stays on its multiprocessor, and each of its warpgroups takes 128 hashes at a time.
template <int width>
__global__ void __launch_bounds__(most_warpgroups* warpgroup_hashes, 1)
    warpgroup_poseidon_kernel(DeviceSchedule schedule, Preimages preimages, Node* digests) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(128) uint4 block_memory[];
  auto* const tiles = reinterpret_cast<SharedTiles<width>*>(block_memory);
  // The shuffle tells the compiler that this is the same in all lanes.
  const int warp = __shfl_sync(~0U, threadIdx.x / warp_lanes, 0);
  load_tiles(schedule, *tiles, warp);
  WarpgroupHash<width> own(schedule, *tiles, reinterpret_cast<WarpgroupState<width>*>(tiles + 1),
                           warp);
#pragma unroll 1
  for (std::uint64_t first = (warp / warpgroup_warps * gridDim.x + blockIdx.x) * warpgroup_hashes;
       first < preimages.count; first += gridDim.x * blockDim.x) {
    const std::uint64_t hash = first + threadIdx.x % warpgroup_hashes;
    if (const Node digest = own.compute(preimages, hash); hash < preimages.count) {
      store_node(digests + hash, digest);
    }
  }
#else
  __trap();
#endif
}

}  // namespace scalemark::precommit2
