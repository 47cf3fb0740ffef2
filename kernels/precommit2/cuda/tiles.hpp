#pragma once

// A row of the schedule as a product of byte matrices.
//
// A state element x is 32 bytes x_k, so c·x is the sum of x_k·(c·256^k mod p). The 32 × 32 bytes of
// those constants are the coefficient's tile. The bytes of the state times the tiles of a row give
// 32 column sums, which hold the row's value in 272 bits.

#include <vector>

#include "kernels/precommit2/schedule.hpp"
#include "kernels/precommit2/words.hpp"

namespace scalemark::precommit2 {

inline constexpr int warp_lanes = 32;
inline constexpr int tile_reduction_bits = 32;
/// A tile is multiplied in four strips of eight columns, and a row's value has four 64-bit limbs.
inline constexpr int strips = 4;
inline constexpr int limbs = 4;

/// Each lane's B operands of mma.m16n8k32: two words a strip, and two strips a 16-byte load.
struct alignas(16) Tile {
  std::array<std::array<Words<4>, warp_lanes>, strips / 2> operands;
};

/// Which byte of the value a column yields. A lane receives two neighbouring columns of each strip,
/// and this order makes them one limb.
constexpr int byte_of_column(int strip, int column) {
  return 8 * (column / 2) + 2 * strip + column % 2;
}

inline constexpr int lower_tile_count = 2;

/// One for each coefficient, and then one for each row of a round that shifts. Those take the lower
/// half of an unreduced_sbox(), whose upper half stands for element 0. Throws std::logic_error if
/// some state could overflow join_columns().
std::vector<Tile> make_tiles(const Schedule& schedule, int width);

/// One limb of a row's value and what it carries into the next, as two pairs of words.
using Limb = Words<4>;

SCALEMARK_PORTABLE Limb join_columns(const Words<8>& sums) {
  const auto pair = [&](int byte) { return sums[byte] + (sums[byte + 1] << 8); };
  Limb limb = {pair(0), pair(4), 0, 0};
  const Words<3> between = {pair(2) << 16, pair(6) << 16 | pair(2) >> 16, pair(6) >> 16};
  add_words<3>(limb.data(), between.data());
  return limb;
}

/// The row's value, below 1.0001 p. A multiple of p clears its lowest word, which is then dropped.
SCALEMARK_PORTABLE Node finish_row(const std::array<Limb, limbs>& parts, const Node& constant) {
  constexpr Node p = modulus();
  Words<9> sum;
  CarryChain chain;
  SCALEMARK_UNROLL
  for (int word = 0; word < node_words; ++word) {
    sum[word] = parts[word / 2][word % 2];
    chain.add(sum[word], constant.words[word]);
  }
  sum[node_words] = parts[limbs - 1][2];
  chain.end_in(sum[node_words]);

  // The products at odd places go straight into the sum. Those at even places would overlap them,
  // and each has room for the carry of a limb.
  const std::uint32_t multiple = negated_factor(sum[0]);
  CarryChain odd;
  odd.add(sum[0], multiple);
  SCALEMARK_UNROLL
  for (int word = 1; word < node_words; word += 2) {
    odd.add_product(&sum[word], multiple, p.words[word]);
  }
  Words<9> even{};
  SCALEMARK_UNROLL
  for (int word = 2; word < node_words; word += 2) {
    even[word] = parts[word / 2 - 1][2];
    even[word + 1] = parts[word / 2 - 1][3];
    multiply_add(&even[word], multiple, p.words[word]);
  }
  add_words<7>(&sum[2], &even[2]);
  return {{sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7], sum[8]}};
}

}  // namespace scalemark::precommit2
