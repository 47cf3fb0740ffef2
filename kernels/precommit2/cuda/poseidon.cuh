#pragma once

// The kernels for any card.

#include "kernels/precommit2/cuda/rows.cuh"

namespace scalemark::precommit2 {

/// One state element of all 32 hashes in shared memory.
class SharedElement {
 public:
  __device__ __forceinline__ void store(int lane, const Node& node) {
    split_halves(node, halves_[0][lane], halves_[1][lane]);
  }

  __device__ __forceinline__ Node load(int lane) const {
    return join_halves(halves_[0][lane], halves_[1][lane]);
  }

  __device__ __forceinline__ Operands operands(int lane) const {
    Operands a;
#pragma unroll
    for (int group = 0; group < 2; ++group) {
#if __CUDA_ARCH__ >= 750
      a[group] = load_operand(&halves_[lane / 16][16 * group + lane % 16]);
#else
#pragma unroll
      for (int part = 0; part < 4; ++part) {
        const uint4& half = halves_[part / 2][16 * group + part % 2 * 8 + lane / 4];
        a[group][part] = reinterpret_cast<const std::uint32_t*>(&half)[lane % 4];
      }
#endif
    }
    return a;
  }

 private:
  uint4 halves_[2][warp_lanes];
};

/// Collective over the warp: the value of one row for this lane's hash.
template <int width>
__device__ __forceinline__ Node compute_row(const std::array<Operands, width>& state,
                                            const Tile* tiles, const Node& constant,
                                            SharedLimbs& shared, int lane) {
  return gather_row(multiply_row<width>(state, tiles, lane), constant, shared, lane);
}

/// For a multiprocessor's 65,536 registers. The state takes 8 an element, and the rest about 60.
/// Turing holds no more than 16 blocks.
constexpr int resident_warps(int width) { return width > 9 ? 12 : 16; }

/// A block is one warp, so warps never wait for each other and drift apart: some multiply bytes
/// while others are in their S-boxes.
template <int width>
__global__ void __launch_bounds__(warp_lanes, resident_warps(width))
    poseidon_kernel(DeviceSchedule schedule, Preimages preimages, Node* digests) {
  __shared__ SharedElement elements[width];
  __shared__ SharedLimbs shared_limbs;
  const int lane = threadIdx.x;
  const std::uint64_t hash = std::uint64_t{blockIdx.x} * warp_lanes + lane;
  const bool exists = hash < preimages.count;

#pragma unroll 1
  for (int element = 0; element < width; ++element) {
    elements[element].store(lane, first_sbox(schedule, preimages, hash, element));
  }

  Slots<width> slots;
#pragma unroll 1
  for (int index = 0; index < schedule.round_count; ++index) {
    const Round round = schedule.rounds[index];
    __syncwarp();
    std::array<Operands, width> state;
#pragma unroll
    for (int element = 0; element < width; ++element) {
      state[element] = elements[slots[element]].operands(lane);
    }
    slots.shift(round.shifts);
#pragma unroll 1
    for (int row = 0; row < round.rows; ++row) {
      Node value = compute_row<width>(
          state, schedule.tiles + round.first_coefficient + row * round.row_stride,
          load_node(schedule.constants + round.first_constant + row), shared_limbs, lane);
      if (row < round.sboxes) {
        value = sbox(value);
      }
      elements[slots[row]].store(lane, value);
    }
  }
  if (exists) {
    store_node(digests + hash, canonical(elements[0].load(lane)));
  }
}

/// For so few hashes that only the time of one counts. A block of `width` warps takes 32 hashes,
/// and computes the rows of each round side by side.
template <int width>
__global__ void __launch_bounds__(warp_lanes* width, 1)
    short_poseidon_kernel(DeviceSchedule schedule, Preimages preimages, Node* digests) {
  __shared__ SharedElement elements[width];
  __shared__ SharedLimbs shared_limbs[width];
  const int lane = threadIdx.x % warp_lanes;
  const int row = threadIdx.x / warp_lanes;
  const std::uint64_t hash = std::uint64_t{blockIdx.x} * warp_lanes + lane;

  elements[row].store(lane, first_sbox(schedule, preimages, hash, row));

  Slots<width> slots;
#pragma unroll 1
  for (int index = 0; index < schedule.round_count; ++index) {
    const Round round = schedule.rounds[index];
    std::array<Operands, width> state{};
    __syncthreads();  // The last round's elements have been written.
    if (row < round.rows) {
#pragma unroll
      for (int element = 0; element < width; ++element) {
        state[element] = elements[slots[element]].operands(lane);
      }
    }
    slots.shift(round.shifts);
    __syncthreads();  // They have been read, and may be replaced.
    if (row < round.rows) {
      Node value = compute_row<width>(
          state, schedule.tiles + round.first_coefficient + row * round.row_stride,
          load_node(schedule.constants + round.first_constant + row), shared_limbs[row], lane);
      if (row < round.sboxes) {
        value = sbox(value);
      }
      elements[slots[row]].store(lane, value);
    }
  }
  if (row == 0 && hash < preimages.count) {
    store_node(digests + hash, canonical(elements[0].load(lane)));
  }
}

}  // namespace scalemark::precommit2
