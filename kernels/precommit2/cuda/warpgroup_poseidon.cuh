#pragma once

// The kernel for Hopper. Shared memory keeps the tiles of all rounds but the two that change the
// basis, whose tiles pass through it row by row.

#include "kernels/precommit2/cuda/warpgroup_products.cuh"

namespace scalemark::precommit2 {

/// For a multiprocessor's registers, and for its shared memory at the largest width.
inline constexpr int most_warpgroups = 3;

/// The start of a block's shared memory. Each warpgroup's state follows.
template <int width>
struct SharedTiles {
  SharedTile mds[2 * width - 1];
  SharedTile shift[width + 1][2];  ///< Both rows side by side, for one product.
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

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
        warp_(warp % warpgroup_warps),
        lane_(threadIdx.x % warp_lanes),
        row_(warp_ * 16 + lane_ % 16),
        state_(states[warpgroup_]),
        scratch_(state_.scratch[warp_]) {}

  /// A round does the S-boxes of the round before, since it knows whether to reduce them.
  __device__ __forceinline__ Node compute(const Preimages& preimages, std::uint64_t hash) {
#pragma unroll 1
    for (int element = 0; element < width; ++element) {
      store(element, first_sbox(schedule_, preimages, hash, element));
    }
    slots_ = {};
    int sboxes_due = 0;
#pragma unroll 1
    for (int index = 0; index < schedule_.round_count;) {
      if (const Round round = schedule_.rounds[index]; round.shifts != 0) {
        shift_rounds(schedule_.constants + round.first_constant);
        index += schedule_.shift_count;
      } else {
#pragma unroll 1
        for (int slot = 0; slot < sboxes_due; ++slot) {
          store(slot, sbox(load(slot)));
        }
        replace_state(round);
        sboxes_due = round.sboxes;
        ++index;
      }
    }
    return canonical(load(0));
  }

 private:
  using State = std::array<Operands, width>;

  __device__ __forceinline__ uint4& half(int slot, int which) const {
    return state_.elements[slot].halves[which][lane_ / 16][row_];
  }

  __device__ __forceinline__ Node load(int slot) const {
    return join_halves(half(slot, 0), half(slot, 1));
  }

  __device__ __forceinline__ void store(int slot, const Node& node) const {
    split_halves(node, half(slot, 0), half(slot, 1));
  }

  __device__ __forceinline__ Node gather(const LaneLimbs& joined, const Node& constant) const {
    return gather_row(joined, constant, scratch_.limbs, lane_);
  }

  __device__ __forceinline__ void meet() const {
    asm volatile("bar.sync %0, %1;" ::"r"(warpgroup_ + 1), "n"(warpgroup_hashes) : "memory");
  }

  /// All of them. Element 0 awaits its S-box before and after.
  __device__ __forceinline__ void shift_rounds(const Node* constants) {
    auto& lower = scratch_.lower[lane_ % 16 / 8].halves;
    Node first = load(0);
#pragma unroll 1
    for (int round = 0; round < schedule_.shift_count; ++round, constants += 2) {
      const Node addends[2] = {load_node(constants), load_node(constants + 1)};
      // The product is this value's only use, and reduces it for less than the integer units would.
      const WideNode raised = unreduced_sbox(first);
      __syncwarp();  // The last row's limbs have been read.
      split_halves(raised.lower, lower[0][lane_ / 16][lane_ % 8], lower[1][lane_ / 16][lane_ % 8]);
      store(0, raised.upper);
      hopper::show_stores_to_products();
      meet();
      const auto rows = multiply_shift_rows<width>(state_, slots_, tiles_.shift[0]);
      slots_.shift(1);
      first = gather(rows[0], addends[0]);
      store(slots_[1], gather(rows[1], addends[1]));
    }
    store(0, first);
  }

  __device__ __forceinline__ void replace_state(const Round& round) {
    __syncwarp();
    State state;
#pragma unroll
    for (int element = 0; element < width; ++element) {
      const auto& half_of_lane = state_.elements[slots_[element]].halves[lane_ / 16];
      state[element] = {load_operand(&half_of_lane[0][row_]), load_operand(&half_of_lane[1][row_])};
    }
    slots_ = {};
    const Node* const constants = schedule_.constants + round.first_constant;
    if (round.row_stride != 1) {
      return change_basis(state, schedule_.tiles + round.first_coefficient, constants);
    }
#pragma unroll 1
    for (int row = 0; row < round.rows; ++row) {
      const LaneLimbs joined =
          multiply_shared_row<width>(state, tiles_.mds + round.first_coefficient + row);
      store(row, gather(joined, load_node(constants + row)));
    }
  }

  /// A row's tiles lie in the last slot and the scratch, which are both free until its product is
  /// done. Meanwhile, the next row's tiles are on their way into the registers.
  __device__ __forceinline__ void change_basis(const State& state, const Tile* tiles,
                                               const Node* constants) const {
    static_assert(width * sizeof(SharedTile) <= sizeof(WarpgroupElement) + sizeof state_.scratch);
    auto* const passing = reinterpret_cast<SharedTile*>(&state_.elements[width - 1]);
    LaneTile fetched[(width + warpgroup_warps - 1) / warpgroup_warps];
    const auto for_own_tiles = [&](const auto& action) {
#pragma unroll
      for (int first = 0; first < width; first += warpgroup_warps) {
        if (first + warpgroup_warps <= width || first + warp_ < width) {
          action(fetched[first / warpgroup_warps], first + warp_);
        }
      }
    };
    const auto fetch = [&](int row) {
      for_own_tiles(
          [&](LaneTile& tile, int input) { tile = fetch_tile(tiles[row * width + input], lane_); });
    };
    fetch(0);
#pragma unroll 1
    for (int row = 0; row < width; ++row) {
      meet();  // The operands and the last row's limbs have been read.
      for_own_tiles([&](LaneTile& tile, int input) { store_tile(passing[input], tile, lane_); });
      hopper::show_stores_to_products();
      meet();
      fetch(min(row + 1, width - 1));
      const LaneLimbs joined = multiply_shared_row<width>(state, passing);
      meet();  // All four warps are done with the tiles.
      store(row, gather(joined, load_node(constants + row)));
    }
  }

  const DeviceSchedule& schedule_;
  const SharedTiles<width>& tiles_;
  int warpgroup_;
  int warp_;  ///< In its warpgroup.
  int lane_;
  int row_;  ///< In an operand.
  WarpgroupState<width>& state_;
  WarpScratch& scratch_;
  Slots<width> slots_;
};

/// Collective over the block.
template <int width>
__device__ __forceinline__ void load_tiles(const DeviceSchedule& schedule,
                                           SharedTiles<width>& shared, int warp) {
  const int lane = threadIdx.x % warp_lanes;
  const auto load = [&](SharedTile& to, const Tile& from) {
    store_tile(to, fetch_tile(from, lane), lane);
  };
  for (int tile = warp; tile < 2 * width; tile += blockDim.x / warp_lanes) {
    load(shared.shift[tile % width][tile / width], schedule.shift_tiles[tile]);
    if (tile < 2 * width - 1) {
      load(shared.mds[tile], schedule.tiles[tile]);
    }
  }
  if (warp < lower_tile_count) {
    load(shared.shift[width][warp], schedule.lower_tiles[warp]);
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
