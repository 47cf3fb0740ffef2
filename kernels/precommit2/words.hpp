#pragma once

// Arithmetic modulo p on 32-bit words, shaped for a GPU's multiply-add with carry. It compiles for
// the host too, where the tests prove it.

#include <array>
#include <cstdint>

#include "kernels/common/sha256.hpp"
#include "kernels/precommit2/node.hpp"

namespace scalemark::precommit2 {

template <int count>
using Words = std::array<std::uint32_t, count>;

/// Additions that each take the carry of the one before. A GPU has one carry flag, so a chain must
/// end before the next begins.
class CarryChain {
 public:
  SCALEMARK_PORTABLE void add(std::uint32_t& sum, std::uint32_t term) {
#ifdef __CUDA_ARCH__
    if (has_begun_) {
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(term));
    } else {
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(term));
    }
#else
    carry_ += std::uint64_t{sum} + term;
    sum = static_cast<std::uint32_t>(carry_);
    carry_ >>= 32;
#endif
    has_begun_ = true;
  }

  /// Adds to two words. On a GPU this is one instruction, if they stay a pair of registers.
  SCALEMARK_PORTABLE void add_product(std::uint32_t* pair, std::uint32_t left,
                                      std::uint32_t right) {
#ifdef __CUDA_ARCH__
    if (has_begun_) {
      asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(pair[0]) : "r"(left), "r"(right));
    } else {
      asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(pair[0]) : "r"(left), "r"(right));
    }
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(pair[1]) : "r"(left), "r"(right));
    has_begun_ = true;
#else
    const std::uint64_t product = std::uint64_t{left} * right;
    add(pair[0], static_cast<std::uint32_t>(product));
    add(pair[1], static_cast<std::uint32_t>(product >> 32));
#endif
  }

  /// Adds the last carry to a word that has room for it.
  SCALEMARK_PORTABLE void end_in(std::uint32_t& word) {
    if (has_begun_) {
      add(word, 0);
    }
  }

 private:
  bool has_begun_ = false;
  std::uint64_t carry_ = 0;
};

/// Adds to two words that have room for the product.
SCALEMARK_PORTABLE void multiply_add(std::uint32_t* pair, std::uint32_t left, std::uint32_t right) {
  const std::uint64_t sum = std::uint64_t{left} * right + (std::uint64_t{pair[1]} << 32 | pair[0]);
  pair[0] = static_cast<std::uint32_t>(sum);
  pair[1] = static_cast<std::uint32_t>(sum >> 32);
}

/// A GPU's compiler splits a multiply-add with carry in two if it sees that a factor is negated.
SCALEMARK_PORTABLE std::uint32_t negated_factor(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  asm("sub.u32 %0, 0, %0;" : "+r"(word));
  return word;
#else
  return 0 - word;
#endif
}

/// Adds `count` words, wrapping around.
template <int count>
SCALEMARK_PORTABLE void add_words(std::uint32_t* sum, const std::uint32_t* term) {
  CarryChain chain;
  SCALEMARK_UNROLL
  for (int word = 0; word < count; ++word) {
    chain.add(sum[word], term[word]);
  }
}

SCALEMARK_PORTABLE Node operator+(Node left, const Node& right) {
  add_words<node_words>(left.words.data(), right.words.data());
  return left;
}

SCALEMARK_PORTABLE Node operator-(Node left, const Node& right) {
#ifdef __CUDA_ARCH__
  asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(left.words[0]) : "r"(right.words[0]));
#pragma unroll
  for (int word = 1; word < node_words; ++word) {
    asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(left.words[word]) : "r"(right.words[word]));
  }
#else
  std::uint64_t borrow = 0;
  for (int word = 0; word < node_words; ++word) {
    const std::uint64_t difference = left.words[word] - borrow - right.words[word];
    left.words[word] = static_cast<std::uint32_t>(difference);
    borrow = difference >> 63;
  }
#endif
  return left;
}

SCALEMARK_PORTABLE bool has_top_bit(const Node& value) { return value.words.back() >> 31 != 0; }

/// For a value below 2p.
SCALEMARK_PORTABLE Node canonical(const Node& value) {
  const Node less = value - modulus();
  return has_top_bit(less) ? value : less;
}

/// Adds left[row]·factor(row, word) at from_row[word] for the words of one parity, and in a
/// `square` only for those from the row on. Row 0 meets empty sums. Returns the chain with the last
/// carry.
template <bool square, typename Factor>
SCALEMARK_PORTABLE CarryChain add_half_row(std::uint32_t* from_row, int row, int parity,
                                           const Node& left, const Factor& factor) {
  CarryChain chain;
  SCALEMARK_UNROLL
  for (int word = parity; word < node_words; word += 2) {
    if (row == 0) {
      multiply_add(from_row + word, left.words[row], factor(row, word));
    } else if (!square || word >= row) {
      chain.add_product(from_row + word, left.words[row], factor(row, word));
    }
  }
  return chain;
}

/// Montgomery multiplication: (T - Q·p) / 2^256 + p, with the Q below 2^256 that leaves no
/// remainder. T is the sum of left[row]·factor(row, word)·2^(32·(row + word)) over all words, or in
/// a `square` over those from the row on.
///
/// Products at even and at odd places go into separate sums, so that they never overlap and their
/// words stay pairs. The carries out of a row's chains begin the next pair.
///
/// p is 1 modulo 2^32, so Q's next word is just the lowest one left. And 2^256 - p is 2^32 - 1 +
/// 2^64·N, so adding it that many times clears the word, adds it to the next, and multiplies only
/// N.
template <bool square, typename Factor>
SCALEMARK_PORTABLE Node reduced_rows(const Node& left, const Factor& factor) {
  constexpr Node p = modulus();
  Words<2 * node_words + 1> sums[2] = {};
  Node quotient;
  SCALEMARK_UNROLL
  for (int row = 0; row < node_words; ++row) {
    // By the parity of the place, counted from the row.
    std::uint32_t* const from_row[2] = {&sums[row % 2][row], &sums[1 - row % 2][row]};
    std::uint32_t* const carries = from_row[0] + node_words;
    // Each of the two sums takes half of p's word, so that it still has room for carries.
    carries[0] = p.words[row] - (row == 0 ? 0 : p.words[row] / 2);
    carries[1] = row + 1 < node_words ? p.words[row + 1] / 2 : 0;
    SCALEMARK_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      add_half_row<square>(from_row[parity], row, parity, left, factor).end_in(carries[parity]);
    }
    std::uint32_t& lowest = from_row[0][0];
    SCALEMARK_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      CarryChain chain;
      if (parity == 0) {
        if (row != 0) {
          chain.add(lowest, from_row[1][0]);
        }
        chain.add(from_row[0][1], lowest);
      }
      SCALEMARK_UNROLL
      for (int word = 2 + parity; word < node_words; word += 2) {
        chain.add_product(from_row[parity] + word, lowest, ~p.words[word]);
      }
      chain.end_in(carries[parity]);
    }
    quotient.words[row] = lowest;
  }
  add_words<node_words>(&sums[0][node_words], &sums[1][node_words]);
  Node high;
  SCALEMARK_UNROLL
  for (int word = 0; word < node_words; ++word) {
    high.words[word] = sums[0][node_words + word];
  }
  return high - quotient;
}

SCALEMARK_PORTABLE Node reduced_product(const Node& left, const Node& right) {
  return reduced_rows<false>(left, [&](int /*row*/, int word) { return right.words[word]; });
}

/// For a value below 2^255. Each word meets itself and twice the number above it.
SCALEMARK_PORTABLE Node reduced_square(const Node& value) {
  const Words<node_words>& words = value.words;
  const auto factor = [&](int row, int word) {
    return word == row ? words[word]
                       : words[word] << 1 | (word > row + 1 ? words[word - 1] >> 31 : 0);
  };
  return reduced_rows<true>(value, factor);
}

/// value^4 / 2^768, for a value below 2^255. The result is below 1.6 p.
SCALEMARK_PORTABLE Node reduced_fourth_power(const Node& value) {
  const Node square = reduced_square(value);
  return reduced_square(has_top_bit(square) ? square - modulus() : square);
}

/// value^5 / 2^1024, for a value below 2^255, which is 1.1 p. The result is below 1.8 p.
SCALEMARK_PORTABLE Node sbox(const Node& value) {
  return reduced_product(reduced_fourth_power(value), value);
}

struct WideNode {
  Node lower;
  Node upper;
};

/// With separate sums for even and for odd places, as in reduced_rows().
SCALEMARK_PORTABLE WideNode wide_product(const Node& left, const Node& right) {
  const auto factor = [&](int /*row*/, int word) { return right.words[word]; };
  Words<2 * node_words> sums[2] = {};
  SCALEMARK_UNROLL
  for (int row = 0; row < node_words; ++row) {
    SCALEMARK_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      std::uint32_t* const from_row = &sums[(row + parity) % 2][row];
      CarryChain chain = add_half_row<false>(from_row, row, parity, left, factor);
      // The other chain ends in a pair that held no more than a carry, so it leaves none.
      if (parity == 0) {
        chain.end_in(from_row[node_words]);
      }
    }
  }
  add_words<2 * node_words - 1>(&sums[0][1], &sums[1][1]);
  WideNode product;
  SCALEMARK_UNROLL
  for (int word = 0; word < node_words; ++word) {
    product.lower.words[word] = sums[0][word];
    product.upper.words[word] = sums[0][node_words + word];
  }
  return product;
}

/// Without the last reduction: modulo p, sbox() is upper + lower / 2^256.
SCALEMARK_PORTABLE WideNode unreduced_sbox(const Node& value) {
  return wide_product(reduced_fourth_power(value), value);
}

}  // namespace scalemark::precommit2
