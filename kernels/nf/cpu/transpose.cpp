// The unit is a square of cells with one cache line per row. A core can wait for only a few lines
// at once, so the time goes into reading: while one block of squares is written, the next is
// prefetched in the order of its rows.

#include "kernels/nf/cpu/transpose.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "kernels/common/cpu_vectors.hpp"

namespace scalemark::nf {
namespace {

static_assert(cell_alignment == cache_line_bytes);
constexpr std::uint32_t line_bytes = cache_line_bytes;
constexpr std::uint32_t block_lines = 4;
constexpr std::uint32_t lane_bytes = 16;

using Lane [[gnu::vector_size(lane_bytes), gnu::may_alias]] = std::uint16_t;

/// Transposes 8 x 8 cells of 16 bits in each lane: three perfect shuffles do that.
template <auto interleave, typename Vector>
void transpose_lanes(Vector (&rows)[8]) {
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round) {
    Vector shuffled[8];
#pragma GCC unroll 4
    for (int row = 0; row < 4; ++row) {
      interleave(rows[row], rows[row + 4], shuffled + 2 * row);
    }
    std::memcpy(rows, shuffled, sizeof rows);
  }
}

void interleave_lanes(const Lane& first, const Lane& second, Lane* halves) {
  halves[0] =
      Lane{first[0], second[0], first[1], second[1], first[2], second[2], first[3], second[3]};
  halves[1] =
      Lane{first[4], second[4], first[5], second[5], first[6], second[6], first[7], second[7]};
}

// Each of these writes the first `columns` rows of a square's mirror image.

void mirror_narrow(Cells from, Cells to, std::uint32_t columns) {
  constexpr std::uint32_t lanes = line_bytes / lane_bytes;
  for (std::uint32_t first = 0; first < columns; first += 8) {
    Lane lines[8][lanes];
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      Lane rows[8];
      for (std::uint32_t row = 0; row < 8; ++row) {
        rows[row] = *reinterpret_cast<const Lane*>(from.from(lane * 8 + row, first * 2).data);
      }
      transpose_lanes<interleave_lanes>(rows);
      for (std::uint32_t row = 0; row < 8; ++row) {
        lines[row][lane] = rows[row];
      }
    }
    for (std::uint32_t row = 0; row < std::min(8U, columns - first); ++row) {
      write_line_past_cache(to.from(first + row, 0).data, lines[row]);
    }
  }
}

void mirror_wide(Cells from, Cells to, std::uint32_t columns) {
  for (std::uint32_t column = 0; column < columns; ++column) {
    alignas(line_bytes) std::uint32_t line[line_bytes / 4];
    for (std::uint32_t row = 0; row < std::size(line); ++row) {
      std::memcpy(line + row, from.from(row, column * 4).data, 4);
    }
    write_line_past_cache(to.from(column, 0).data, line);
  }
}

template <std::uint32_t cell_bytes, auto mirror_square>
void mirror_squares(const Transposition& job) {
  constexpr std::uint32_t side = line_bytes / cell_bytes;
  constexpr std::uint32_t block_columns = block_lines * side;
  for (std::uint64_t column = 0; column < job.columns; column += side) {
    const std::uint64_t next_block = (column / block_columns + 1) * block_columns;
    const bool prefetches = next_block + block_columns <= job.columns;
    const auto columns =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(side, job.columns - column));
    for (std::uint32_t row = 0; row < band_step; row += side) {
      // A block has as many squares as the next one has runs of `side` lines.
      const std::uint32_t first_line = column % block_columns / side * band_step + row;
      for (std::uint32_t line = 0; prefetches && line < side; ++line) {
        constexpr int second_level = 2;
        __builtin_prefetch(job.from
                               .from(first_line / block_lines + line / block_lines,
                                     next_block * cell_bytes + line % block_lines * line_bytes)
                               .data,
                           0, second_level);
      }
      mirror_square(job.from.from(row, column * cell_bytes), job.to.from(column, row * cell_bytes),
                    columns);
    }
  }
  finish_writes_past_cache();
}

#ifdef __x86_64__
using Line [[gnu::vector_size(line_bytes)]] = long long;

[[gnu::target("avx512f,avx512bw")]] void interleave_lines(const Line& first, const Line& second,
                                                          Line* halves) {
  halves[0] = _mm512_unpacklo_epi16(first, second);
  halves[1] = _mm512_unpackhi_epi16(first, second);
}

/// The four lanes of a vector come from rows eight apart, so a transposed vector is a whole line.
[[gnu::target("avx512f,avx512bw")]] void mirror_narrow_avx512(Cells from, Cells to,
                                                              std::uint32_t columns) {
  for (std::uint32_t first = 0; first < columns; first += 8) {
    Line rows[8];
#pragma GCC unroll 8
    for (std::uint32_t row = 0; row < 8; ++row) {
      const auto lane = [&](std::uint32_t index) {
        return *reinterpret_cast<const __m128i*>(from.from(index * 8 + row, first * 2).data);
      };
      rows[row] = _mm512_inserti32x4(_mm512_zextsi128_si512(lane(0)), lane(1), 1);
      rows[row] = _mm512_inserti32x4(_mm512_inserti32x4(rows[row], lane(2), 2), lane(3), 3);
    }
    transpose_lanes<interleave_lines>(rows);
#pragma GCC unroll 8
    for (std::uint32_t row = 0; row < 8; ++row) {
      if (first + row < columns) {
        _mm512_stream_si512(reinterpret_cast<__m512i*>(to.from(first + row, 0).data), rows[row]);
      }
    }
  }
}
#endif

}  // namespace

void transpose_cells(const Transposition& job, [[maybe_unused]] CpuFeatures features) {
  if (job.cell_bytes == 4) {
    return mirror_squares<4, mirror_wide>(job);
  }
#ifdef __x86_64__
  if (features.avx512) {
    return with_avx512<mirror_squares<2, mirror_narrow_avx512>>(job);
  }
#endif
  mirror_squares<2, mirror_narrow>(job);
}

}  // namespace scalemark::nf
