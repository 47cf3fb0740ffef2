#pragma once

// A warp computes 32 hashes. Each thread does the S-boxes of its own hash, and the tensor cores do
// the rows of all 32 at once. Shared memory holds the state and converts between the two layouts.

#include "kernels/common/shared_address.cuh"
#include "kernels/precommit2/cuda/tiles.hpp"
#include "kernels/precommit2/hasher.hpp"

namespace scalemark::precommit2 {

/// A Schedule in device memory.
struct DeviceSchedule {
  const Round* rounds;
  int round_count;
  int shift_count;          ///< The rounds that shift, which are consecutive.
  const Tile* tiles;        ///< Those of the MDS matrix come first.
  const Tile* shift_tiles;  ///< Where those of the partial rounds begin among them.
  const Tile* lower_tiles;  ///< See make_tiles().
  const Node* constants;
};

__device__ __forceinline__ Node join_halves(uint4 low, uint4 high) {
  return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
}

/// The compiler would copy a Node word by word.
__device__ __forceinline__ Node load_node(const Node* node) {
  const auto* const halves = reinterpret_cast<const uint4*>(node);
  return join_halves(__ldg(halves), __ldg(halves + 1));
}

__device__ __forceinline__ void split_halves(const Node& node, uint4& low, uint4& high) {
  const Words<8>& words = node.words;
  low = {words[0], words[1], words[2], words[3]};
  high = {words[4], words[5], words[6], words[7]};
}

__device__ __forceinline__ void store_node(Node* place, const Node& node) {
  auto* const halves = reinterpret_cast<uint4*>(place);
  split_halves(node, halves[0], halves[1]);
}

/// sums (16 × 8) += a (16 × 32 bytes) · b (32 × 8 bytes), spread over the warp as in mma.m16n8k32.
__device__ __forceinline__ void multiply_bytes(Words<4>& sums, const Words<4>& a, std::uint32_t b0,
                                               std::uint32_t b1) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
#elif __CUDA_ARCH__ >= 750
#pragma unroll
  for (int part = 0; part < 4; ++part) {
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(sums[part % 2 * 2]), "+r"(sums[part % 2 * 2 + 1])
                 : "r"(a[part]), "r"(part < 2 ? b0 : b1));
  }
#else
  // Volta's tensor cores have no integer type.
  const int first_column_lane = threadIdx.x % 4 * 8;
#pragma unroll 1
  for (int word = 0; word < 4; ++word) {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      const std::uint32_t left = __shfl_sync(~0U, a[part], word, 4);
#pragma unroll
      for (int column = 0; column < 2; ++column) {
        const std::uint32_t right =
            __shfl_sync(~0U, part < 2 ? b0 : b1, first_column_lane + 4 * column + word);
        sums[part % 2 * 2 + column] = __dp4a(left, right, sums[part % 2 * 2 + column]);
      }
    }
  }
#endif
}

/// One state element of all 32 hashes as A operands: hashes 0 to 15, and 16 to 31.
using Operands = std::array<Words<4>, 2>;

/// Collective over the warp. Lanes 0 to 15 name the low halves of 16 nodes in shared memory, and
/// the others their high halves. It needs Turing.
__device__ __forceinline__ Words<4> load_operand(const uint4* half) {
  Words<4> a;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
               : "r"(shared_address(half))
               : "memory");
  return a;
}

/// What the tensor cores leave with a lane: the same limb of a row for four hashes, eight apart.
using LaneLimbs = std::array<Limb, 4>;

/// From the sums of the strips for hashes 0 to 15, and for 16 to 31.
__device__ __forceinline__ LaneLimbs join_strips(const Words<4>* first, const Words<4>* second) {
  LaneLimbs joined;
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    Words<8> columns;
#pragma unroll
    for (int byte = 0; byte < 8; ++byte) {
      columns[byte] = (quarter < 2 ? first : second)[byte / 2][quarter % 2 * 2 + byte % 2];
    }
    joined[quarter] = join_columns(columns);
  }
  return joined;
}

/// A lane's words of a pair of strips, from global memory.
__device__ __forceinline__ uint4 fetch_strips(const Tile& tile, int pair, int lane) {
  return __ldg(reinterpret_cast<const uint4*>(&tile.operands[pair][lane]));
}

/// Collective over the warp. The tiles are in global memory.
template <int width>
__device__ __forceinline__ LaneLimbs multiply_row(const std::array<Operands, width>& state,
                                                  const Tile* tiles, int lane) {
  Words<4> sums[2][strips] = {};
#pragma unroll
  for (int input = 0; input < width; ++input) {
#pragma unroll
    for (int pair = 0; pair < strips / 2; ++pair) {
      const uint4 b = fetch_strips(tiles[input], pair, lane);
#pragma unroll
      for (int group = 0; group < 2; ++group) {
        multiply_bytes(sums[group][2 * pair], state[input][group], b.x, b.y);
        multiply_bytes(sums[group][2 * pair + 1], state[input][group], b.z, b.w);
      }
    }
  }
  return join_strips(sums[0], sums[1]);
}

/// The limbs of one row for all 32 hashes. The padding avoids bank conflicts.
using SharedLimbs = uint4[limbs][warp_lanes + 2];

/// Collective over the warp: the value of the row for this lane's hash.
__device__ __forceinline__ Node gather_row(const LaneLimbs& joined, const Node& constant,
                                           SharedLimbs& shared, int lane) {
  __syncwarp();  // The last row's limbs and this round's operands have been read.
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Limb& limb = joined[quarter];
    shared[lane % 4][8 * quarter + lane / 4] = {limb[0], limb[1], limb[2], limb[3]};
  }
  __syncwarp();
  std::array<Limb, limbs> parts;
#pragma unroll
  for (int limb = 0; limb < limbs; ++limb) {
    const uint4 words = shared[limb][lane];
    parts[limb] = {words.x, words.y, words.z, words.w};
  }
  return finish_row(parts, constant);
}

/// One element of a hash's state after the first S-boxes. A lane beyond the last hash gets zeros
/// in.
__device__ __forceinline__ Node first_sbox(const DeviceSchedule& schedule,
                                           const Preimages& preimages, std::uint64_t hash,
                                           int element) {
  const Node constant = load_node(schedule.constants + element);
  if (element == 0) {
    return constant;
  }
  Node input{};
  if (hash < preimages.count) {
    input = load_node(preimages.first + hash * preimages.hash_stride +
                      (element - 1) * preimages.input_stride);
  }
  return sbox(canonical(input + constant));
}

}  // namespace scalemark::precommit2
