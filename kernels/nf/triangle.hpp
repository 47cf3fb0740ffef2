#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/common/portable.hpp"
#include "kernels/common/range.hpp"
#include "kernels/nf/band.hpp"

namespace scalemark::nf {

/// All pairs of a row from one block of consecutive rows and a partner from another.
struct Tile {
  std::uint32_t row_block = 0;
  std::uint32_t partner_block = 0;
};

/// The largest n with n (n + 1) / 2 <= value.
SCALEMARK_PORTABLE std::uint64_t triangular_root(std::uint64_t value) {
  // Single precision is quick on every GPU; the loops make the guess exact.
  auto root = static_cast<std::uint64_t>(sqrtf(2 * static_cast<float>(value)));
  while (root * (root + 1) / 2 > value) {
    --root;
  }
  while ((root + 1) * (root + 2) / 2 <= value) {
    ++root;
  }
  return root;
}

/// Numbers the tiles with row_block <= partner_block, so that a range of numbers is a share of the
/// work. The order is kind to caches: a band of partner blocks meets one row block after the other.
struct Triangle {
  static constexpr std::uint32_t band_blocks = 16;

  std::uint32_t blocks = 0;

  SCALEMARK_PORTABLE std::uint64_t size() const { return tiles_among(blocks); }

  SCALEMARK_PORTABLE Tile operator[](std::uint64_t index) const {
    const auto first =
        static_cast<std::uint32_t>(triangular_root(index)) / band_blocks * band_blocks;
    const std::uint32_t width = blocks - first < band_blocks ? blocks - first : band_blocks;
    const auto in_band = static_cast<std::uint32_t>(index - tiles_among(first));
    if (in_band < first * width) {
      return {in_band / width, first + in_band % width};
    }
    // The band ends in a small triangle on the diagonal.
    const std::uint32_t in_corner = in_band - first * width;
    const auto partner = static_cast<std::uint32_t>(triangular_root(in_corner));
    return {first + in_corner - static_cast<std::uint32_t>(tiles_among(partner)), first + partner};
  }

  /// How many row blocks meet `partner_block` in the tiles before `index`. They are the first ones.
  SCALEMARK_PORTABLE std::uint32_t rows_met(std::uint32_t partner_block,
                                            std::uint64_t index) const {
    const std::uint32_t partner = partner_block % band_blocks;
    const std::uint32_t first = partner_block - partner;
    const std::uint32_t width = blocks - first < band_blocks ? blocks - first : band_blocks;
    if (index <= tiles_among(first)) {
      return 0;
    }
    const std::uint64_t in_band = index - tiles_among(first);
    if (in_band < first * width) {
      return (static_cast<std::uint32_t>(in_band) + width - 1 - partner) / width;
    }
    const std::uint64_t in_corner = in_band - first * width;
    return first + static_cast<std::uint32_t>(
                       std::clamp(in_corner, tiles_among(partner), tiles_among(partner + 1)) -
                       tiles_among(partner));
  }

 private:
  SCALEMARK_PORTABLE static std::uint64_t tiles_among(std::uint64_t count) {
    return count * (count + 1) / 2;
  }
};

/// Numbers the tiles in which some partner blocks meet earlier row blocks, in bands as a Triangle
/// does. The tiles among the partners may follow, if the row blocks end where those begin.
struct Patch {
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t first_partner = 0;
  std::uint32_t partners = 0;
  bool has_corner = false;

  /// `row_blocks` must end before `partner_blocks` begin.
  static Patch between(Range row_blocks, Range partner_blocks) {
    return {static_cast<std::uint32_t>(row_blocks.begin),
            static_cast<std::uint32_t>(row_blocks.size()),
            static_cast<std::uint32_t>(partner_blocks.begin),
            static_cast<std::uint32_t>(partner_blocks.size())};
  }

  /// The tiles among `blocks`, without those among the blocks before `first_new`.
  static Patch among(Range blocks, std::uint64_t first_new = 0) {
    first_new = std::max(first_new, blocks.begin);
    Patch patch = between({blocks.begin, first_new}, {first_new, blocks.end});
    patch.has_corner = true;
    return patch;
  }

  SCALEMARK_PORTABLE std::uint64_t size() const {
    return rectangle_size() + (has_corner ? Triangle{partners}.size() : 0);
  }

  /// Where the row blocks end, with those of the corner.
  SCALEMARK_PORTABLE std::uint32_t rows_end() const {
    return first_row + rows + (has_corner ? partners : 0);
  }

  SCALEMARK_PORTABLE Tile operator[](std::uint64_t index) const {
    if (index >= rectangle_size()) {
      const Tile tile = Triangle{partners}[index - rectangle_size()];
      return {first_partner + tile.row_block, first_partner + tile.partner_block};
    }
    // A GPU is slow to divide 64 bits. The guess is off by one band at most.
    const std::uint64_t band_tiles = std::uint64_t{rows} * band_blocks;
    auto band =
        static_cast<std::uint32_t>(static_cast<float>(index) / static_cast<float>(band_tiles));
    band += (band + 1) * band_tiles <= index ? 1 : 0;
    band -= band * band_tiles > index ? 1 : 0;
    const auto in_band = static_cast<std::uint32_t>(index - band * band_tiles);
    const std::uint32_t first = band * band_blocks;
    return {first_row + in_band / width_at(first),
            first_partner + first + in_band % width_at(first)};
  }

  /// Where the row blocks end that meet one of the partner blocks in the tiles before `index`.
  SCALEMARK_PORTABLE std::uint32_t met_until(std::uint32_t partner_block,
                                             std::uint64_t index) const {
    const std::uint32_t partner = partner_block - first_partner;
    if (index >= rectangle_size()) {
      return first_row + rows + Triangle{partners}.rows_met(partner, index - rectangle_size());
    }
    const std::uint32_t first = partner / band_blocks * band_blocks;
    const std::uint32_t width = width_at(first);
    const std::uint64_t before = std::uint64_t{first} * rows;
    const auto in_band = static_cast<std::uint32_t>(
        std::clamp(index, before, before + std::uint64_t{width} * rows) - before);
    return first_row + (in_band + width - 1 - (partner - first)) / width;
  }

 private:
  static constexpr std::uint32_t band_blocks = Triangle::band_blocks;

  SCALEMARK_PORTABLE std::uint64_t rectangle_size() const { return std::uint64_t{rows} * partners; }
  SCALEMARK_PORTABLE std::uint32_t width_at(std::uint32_t first) const {
    return partners - first < band_blocks ? partners - first : band_blocks;
  }
};

/// Numbers the tiles of some row blocks: with the partner blocks to their left, then with each
/// other on and above the diagonal, then with later blocks. The row block changes fastest.
struct Trapezoid {
  std::uint32_t first_block = 0;
  std::uint32_t height = 0;
  std::uint32_t first_left = 0;
  std::uint32_t left_blocks = 0;
  std::uint32_t upper_blocks = 0;  ///< The partner blocks from `first_block` on; may be none.

  SCALEMARK_PORTABLE std::uint32_t size() const {
    const std::uint32_t below_diagonal = upper_blocks == 0 ? 0 : height * (height - 1) / 2;
    return height * (left_blocks + upper_blocks) - below_diagonal;
  }

  SCALEMARK_PORTABLE Tile operator[](std::uint32_t index) const {
    if (index < height * left_blocks) {
      return {first_block + index % height, first_left + index / height};
    }
    index -= height * left_blocks;
    if (index < height * (height + 1) / 2) {
      const auto partner = static_cast<std::uint32_t>(triangular_root(index));
      return {first_block + index - partner * (partner + 1) / 2, first_block + partner};
    }
    index -= height * (height + 1) / 2;
    return {first_block + index % height, first_block + height + index / height};
  }
};

/// Calls `visit` with the trapezoids of a band, each low enough for its rows to stay in the cache.
template <typename Visit>
void for_each_trapezoid(const Band& band, std::uint32_t block_rows, const Visit& visit) {
  const auto block_at = [&](std::uint64_t row) {
    return static_cast<std::uint32_t>(divide_up(row, block_rows));
  };
  const std::uint32_t first_left = block_at(band.partners.begin);
  const std::uint32_t left_end = block_at(std::min(band.partners.end, band.rows.begin));
  const std::uint32_t end = block_at(band.rows.end);
  for (std::uint32_t first = block_at(band.rows.begin); first < end;
       first += Triangle::band_blocks) {
    visit(Trapezoid{.first_block = first,
                    .height = std::min(Triangle::band_blocks, end - first),
                    .first_left = first_left,
                    .left_blocks = left_end - first_left,
                    .upper_blocks = band.has_square() ? block_at(band.partners.end) - first : 0});
  }
}

}  // namespace scalemark::nf
