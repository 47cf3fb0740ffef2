#include "kernels/precommit2/cuda/tiles.hpp"

#include <algorithm>
#include <stdexcept>

#include "kernels/precommit2/field.hpp"

namespace scalemark::precommit2 {
namespace {

using Bytes = std::array<std::uint8_t, node_bytes>;
using ByteMatrix = std::array<Bytes, node_bytes>;
using ColumnSums = std::array<std::uint64_t, node_bytes>;

ByteMatrix multiples_of(const Node& coefficient) {
  const Element base(256);
  Element multiple(coefficient);
  ByteMatrix matrix;
  for (Bytes& row : matrix) {
    row = std::bit_cast<Bytes>(multiple.node());
    multiple = multiple * base;
  }
  return matrix;
}

Tile arrange(const ByteMatrix& matrix) {
  Tile tile{};
  for (int strip = 0; strip < strips; ++strip) {
    for (int column = 0; column < 8; ++column) {
      for (int k = 0; k < node_bytes; ++k) {
        const std::uint32_t byte = matrix[k][byte_of_column(strip, column)];
        const int lane = 4 * column + k % 16 / 4;
        tile.operands[strip / 2][lane][strip % 2 * 2 + k / 16] |= byte << (k % 4 * 8);
      }
    }
  }
  return tile;
}

/// Two neighbouring columns must fit one word even if every byte of the state is 255.
void check_columns(std::span<const ByteMatrix> row) {
  ColumnSums sums{};
  for (const ByteMatrix& matrix : row) {
    for (const Bytes& bytes : matrix) {
      std::ranges::transform(sums, bytes, sums.begin(), std::plus());
    }
  }
  if (std::ranges::max(sums) * 255 * 257 > UINT32_MAX) {
    throw std::logic_error("the column sums of a Poseidon row could overflow");
  }
}

}  // namespace

std::vector<Tile> make_tiles(const Schedule& schedule, int width) {
  std::vector<ByteMatrix> matrices(schedule.coefficients.size());
  std::ranges::transform(schedule.coefficients, matrices.begin(), multiples_of);
  for (const Round& round : schedule.rounds) {
    for (int row = 0; row < round.rows; ++row) {
      check_columns(
          std::span(matrices).subspan(round.first_coefficient + row * round.row_stride, width));
    }
  }
  const Round& shift = schedule.shift_rounds().front();
  const Element lower_factor = power_of_two(256).inverse();
  for (int row = 0; row < lower_tile_count; ++row) {
    const int first = shift.first_coefficient + row * shift.row_stride;
    std::vector<ByteMatrix> widened(matrices.begin() + first, matrices.begin() + first + width);
    widened.push_back(multiples_of((Element(schedule.coefficients[first]) * lower_factor).node()));
    check_columns(widened);
    matrices.push_back(widened.back());
  }
  std::vector<Tile> tiles(matrices.size());
  std::ranges::transform(matrices, tiles.begin(), arrange);
  return tiles;
}

}  // namespace scalemark::precommit2
