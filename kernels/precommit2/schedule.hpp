#pragma once

// Poseidon as both back ends compute it. After the S-boxes of the first round, all that happens is
// a list of rows: a sum of `width` state elements times constants, plus a constant, reduced once
// and then perhaps raised to the fifth power.
//
// Between two partial rounds, the elements that skip the S-box are a linear system driven by the
// S-box's output. They are kept in the basis in which that system is a shift register, so such a
// round needs two rows, not `width`: the next S-box's input and the register's newest element.
//
// Nothing is converted to Montgomery form. The S-box returns x^5 / 2^1024, a row is divided by a
// power of two as it is reduced, and the coefficients make up for both.

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/portable.hpp"
#include "kernels/precommit2/node.hpp"

namespace scalemark::precommit2 {

/// Replaces the first `rows` elements of the state, all at once.
struct alignas(16) Round {
  std::uint16_t rows;
  std::uint16_t sboxes;             ///< So many of the first rows go through the S-box.
  std::uint16_t shifts;             ///< 1 if the old element 1 and those after it move up a place.
  std::uint16_t first_coefficient;  ///< Of row 0, which has `width` consecutive ones.
  std::uint16_t row_stride;         ///< 1 for the MDS matrix, whose rows overlap.
  std::uint16_t first_constant;     ///< One for each row.
};

/// Where the state's elements lie. All but the first form a ring, so that a shift moves no data.
template <int width>
class Slots {
 public:
  SCALEMARK_PORTABLE int operator[](int element) const {
    const int slot = element + turn_;
    return element == 0 ? 0 : slot < width ? slot : slot - (width - 1);
  }

  SCALEMARK_PORTABLE void shift(int places) {
    turn_ += turn_ < places ? width - 1 - places : -places;
  }

 private:
  int turn_ = 0;
};

struct Schedule {
  /// For a back end that divides each row by 2^reduction_bits.
  Schedule(int arity, int reduction_bits);

  /// They share their coefficients, and their constants are consecutive.
  std::span<const Round> shift_rounds() const;

  std::vector<Round> rounds;  ///< The last one has a single row, which is the hash.
  std::vector<Node> coefficients;
  /// Opens with element 0 after the first S-boxes, which is the same in every hash. Those that are
  /// added to the inputs before their S-boxes follow.
  std::vector<Node> constants;
};

}  // namespace scalemark::precommit2
