// A vector holds one bit for each of 128 to 512 partners. For every column and symbol, a table
// says which partners have that symbol there, so one look-up compares a symbol of a row with all of
// them. Carry-save adders sum the look-ups into bit-sliced numbers: vector b holds bit b of each
// partner's sum. Vectors are passed by reference, as their calling convention depends on the
// target.

#include "kernels/nf/cpu/tile_kernel.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>
#include <bit>
#include <cstring>

#include "kernels/common/cpu_vectors.hpp"

namespace scalemark::nf::cpu {
namespace {

constexpr int table_entries = symbol_count + 1;
constexpr int group_bits = std::countr_zero(group_columns);
constexpr int chunk_bits = std::bit_width(chunk_columns);
constexpr int block_bits = std::bit_width(block_rows);

/// A table, since not every instruction set can shift each lane by a different amount.
template <typename Integer>
constexpr auto lane_masks = [] {
  std::array<Integer, sizeof(Integer) * 8> masks{};
  for (std::size_t lane = 0; lane < masks.size(); ++lane) {
    masks[lane] = Integer{1} << lane;
  }
  return masks;
}();

using Bits128 [[gnu::vector_size(16), gnu::may_alias]] = std::uint64_t;

/// A full adder in each lane.
template <typename Bits>
void add_three(Bits& sum, Bits& carry, const Bits& first, const Bits& second) {
  const Bits odd = first ^ second;
  carry = (first & second) | (odd & sum);
  sum ^= odd;
}

/// Turns a bit-sliced number into an integer for each lane.
template <typename Bits, typename Integer>
void to_integers(const Bits* number, int bits, Integer* integers) {
  constexpr std::uint32_t width = sizeof(Integer) * 8;
  for (std::uint32_t piece = 0; piece < sizeof(Bits) / sizeof(Integer); ++piece) {
    Integer values[width] = {};
    for (int bit = bits - 1; bit >= 0; --bit) {
      Integer word = 0;
      std::memcpy(&word, reinterpret_cast<const Integer*>(number + bit) + piece, sizeof word);
#pragma omp simd
      for (std::uint32_t lane = 0; lane < width; ++lane) {
        const Integer mask = lane_masks<Integer>[lane];
        values[lane] = 2 * values[lane] + (static_cast<Integer>(word & mask) == mask ? 1 : 0);
      }
    }
    std::copy_n(values, width, integers + piece * width);
  }
}

#ifdef __x86_64__
using Bits256 [[gnu::vector_size(32), gnu::may_alias]] = std::uint64_t;
using Bits512 [[gnu::vector_size(64), gnu::may_alias]] = long long;

[[gnu::target("avx512f")]] void add_three(Bits512& sum, Bits512& carry, const Bits512& first,
                                          const Bits512& second) {
  constexpr int parity = 0x96;
  constexpr int majority_given_parity = 0xd4;
  sum = _mm512_ternarylogic_epi64(sum, first, second, parity);
  carry = _mm512_ternarylogic_epi64(first, second, sum, majority_given_parity);
}

[[gnu::target("avx512f,avx512bw")]] void to_integers(const Bits512* number, int bits,
                                                     std::uint16_t* integers) {
  constexpr int pieces = sizeof(Bits512) / sizeof(__mmask32);
  Bits512 values[pieces] = {};
  for (int bit = 0; bit < bits; ++bit) {
    const __m512i weight = _mm512_set1_epi16(static_cast<std::int16_t>(1 << bit));
#pragma GCC unroll 16
    for (int piece = 0; piece < pieces; ++piece) {
      __mmask32 word = 0;
      std::memcpy(&word, reinterpret_cast<const __mmask32*>(number + bit) + piece, sizeof word);
      values[piece] = _mm512_mask_add_epi16(values[piece], word, values[piece], weight);
    }
  }
  std::memcpy(integers, values, sizeof values);
}
#endif

/// Compares the rows of a tile with as many of its partners as a vector has bits.
template <typename Bits>
class Slice {
 public:
  static constexpr std::uint32_t lanes = sizeof(Bits) * 8;
  static constexpr std::uint32_t words = lanes / 64;

  Slice(const Packed& packed, Tile tile, std::uint32_t first_lane, Scratch& scratch)
      : packed_(packed),
        tile_(tile),
        first_lane_(first_lane),
        sum_bits_(std::max(packed.count_bits, chunk_bits)),
        table_(reinterpret_cast<Bits*>(scratch.table)),
        sums_(reinterpret_cast<Bits*>(scratch.sums)) {}

  void compare(TileCounts* counts, const BandTarget* target) {
    const std::uint32_t all_rows = packed_.rows_in(tile_.row_block);
    const std::uint32_t counted_rows =
        std::min(all_rows, diagonal() ? first_lane_ + lanes : block_rows);
    sum_matches(target != nullptr ? all_rows : counted_rows);
    if (counts != nullptr) {
      count(counted_rows, *counts);
    }
    if (target != nullptr && target->cell_bytes == sizeof(std::uint16_t)) {
      write<std::uint16_t>(all_rows, *target);
    } else if (target != nullptr) {
      write<std::uint32_t>(all_rows, *target);
    }
  }

 private:
  bool diagonal() const { return tile_.row_block == tile_.partner_block; }

  void count(std::uint32_t rows, TileCounts& counts) {
    const std::uint32_t* required = packed_.required + std::size_t{tile_.row_block} * block_rows;
    const Plane* required_by_partners = packed_.required_planes_of(tile_.partner_block);
    Bits wanted{};
    for (std::uint32_t lane = 0; lane < partners(); ++lane) {
      flip(wanted, lane);
    }
    Bits partner_counts[block_bits] = {};
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (diagonal() && row >= first_lane_) {
        flip(wanted, row - first_lane_);
      }
      // Comparisons run from the lowest bit up; a higher bit that differs overrules.
      Bits for_row = ~Bits{};
      Bits for_partner = ~Bits{};
      for (int bit = 0; bit < packed_.count_bits; ++bit) {
        const Bits sum = sums_of(row)[bit];
        const Bits row_lacks = Bits{} + ((std::uint64_t{required[row]} >> bit & 1) - 1);
        const Bits partner_lacks = ~slice_of(required_by_partners[bit]);
        for_row = (sum & row_lacks) | (for_row & (sum | row_lacks));
        for_partner = (sum & partner_lacks) | (for_partner & (sum | partner_lacks));
      }
      for_row &= wanted;
      for_partner &= wanted;
      for (std::uint32_t word = 0; word < words; ++word) {
        counts.rows[row] += std::popcount(static_cast<std::uint64_t>(for_row[word]));
      }
      add_carry(partner_counts, 0, block_bits, for_partner);
    }
    to_integers(partner_counts, block_bits, counts.partners + first_lane_);
  }

  template <typename Cell>
  void write(std::uint32_t rows, const BandTarget& target) {
    const std::uint64_t first_lane = std::uint64_t{tile_.partner_block} * block_rows + first_lane_;
    const std::uint64_t end = first_lane + partners();
    for (std::uint32_t in_block = 0; in_block < rows; ++in_block) {
      const std::uint64_t row = std::uint64_t{tile_.row_block} * block_rows + in_block;
      const std::uint64_t begin = std::max(first_lane, target.first_partner_of(row));
      if (begin < end) {
        Cell matches[lanes];
        to_integers(sums_of(in_block), packed_.count_bits, matches);
        std::memcpy(target.start_of(row) + (begin - target.first_partner_of(row)) * sizeof(Cell),
                    matches + (begin - first_lane), (end - begin) * sizeof(Cell));
      }
    }
  }

  static void flip(Bits& bits, std::uint32_t lane) {
    bits[lane / 64] ^= std::uint64_t{1} << lane % 64;
  }

  static void add_carry(Bits* number, int bit, int bits, Bits& carry) {
    for (; bit < bits; ++bit) {
      const Bits before = number[bit];
      number[bit] = before ^ carry;
      carry &= before;
    }
  }

  /// Adds 2^level look-ups to the lowest `level` bits of `sum`, and gives what they carry out.
  template <int level>
  static void add_columns(Bits* sum, Bits& carry, const Bits* table, const std::uint8_t* codes) {
    if constexpr (level == 0) {
      const auto* entries = reinterpret_cast<const char*>(table);
      carry = *reinterpret_cast<const Bits*>(entries + *codes * (sizeof(Bits) / code_scale));
    } else {
      constexpr int half = 1 << (level - 1);
      Bits first;
      Bits second;
      add_columns<level - 1>(sum, first, table, codes);
      add_columns<level - 1>(sum, second, table + half * table_entries, codes + half);
      add_three(sum[level - 1], carry, first, second);
    }
  }

  std::uint32_t partners() const {
    return std::min(lanes, packed_.rows_in(tile_.partner_block) - first_lane_);
  }
  const Bits& slice_of(const Plane& plane) const {
    return *reinterpret_cast<const Bits*>(plane.words + first_lane_ / 64);
  }
  Bits* sums_of(std::size_t row) const { return sums_ + row * sum_bits_; }

  void fill_table(std::uint32_t first_column, std::uint32_t columns) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const Plane* planes = packed_.symbol_planes_of(tile_.partner_block, first_column + column);
      Bits bits[symbol_bits];
      for (int bit = 0; bit < symbol_bits; ++bit) {
        bits[bit] = slice_of(planes[bit]);
      }
      Bits* entries = table_ + column * table_entries;
#pragma GCC unroll 27
      for (int symbol = 0; symbol < symbol_count; ++symbol) {
        Bits holders = ~Bits{};
        for (int bit = 0; bit < symbol_bits; ++bit) {
          holders &= (symbol >> bit & 1) != 0 ? bits[bit] : ~bits[bit];
        }
        entries[symbol] = holders;
      }
      entries[filler] = Bits{};
      if (packed_.nongap) {
        entries[gap] = Bits{};
      }
    }
  }

  void add_chunk(Bits* total, const std::uint8_t* codes, std::uint32_t columns) const {
    Bits low[group_bits];
    for (int bit = 0; bit < group_bits; ++bit) {
      low[bit] = total[bit];
    }
    // How often the low bits overflow; this keeps the long carry out of the loop.
    constexpr int high_bits = chunk_bits - group_bits;
    Bits high[high_bits] = {};
    for (std::uint32_t column = 0; column < columns; column += group_columns) {
      Bits carry;
      add_columns<group_bits>(low, carry, table_ + column * table_entries, codes + column);
      add_carry(high, 0, high_bits, carry);
    }
    for (int bit = 0; bit < group_bits; ++bit) {
      total[bit] = low[bit];
    }
    Bits carry{};
    for (int bit = 0; bit < high_bits; ++bit) {
      const Bits incoming = carry;
      add_three(total[group_bits + bit], carry, high[bit], incoming);
    }
    add_carry(total, chunk_bits, sum_bits_, carry);
  }

  void sum_matches(std::size_t rows) {
    std::memset(sums_, 0, rows * sum_bits_ * sizeof(Bits));
    for (std::uint32_t first = 0; first < packed_.columns; first += chunk_columns) {
      const std::uint32_t columns = packed_.columns_from(first);
      const std::uint8_t* codes = packed_.codes_of(tile_.row_block, first);
      fill_table(first, columns);
      for (std::size_t row = 0; row < rows; ++row) {
        add_chunk(sums_of(row), codes + row * columns, columns);
      }
    }
  }

  Packed packed_;
  Tile tile_;
  std::uint32_t first_lane_;
  int sum_bits_;
  Bits* table_;
  Bits* sums_;
};

template <typename Bits>
void compare_tile(const Packed& packed, Tile tile, Scratch& scratch, TileCounts* counts,
                  const BandTarget* target) {
  for (std::uint32_t lane = 0; lane < packed.rows_in(tile.partner_block);
       lane += sizeof(Bits) * 8) {
    Slice<Bits>(packed, tile, lane, scratch).compare(counts, target);
  }
}

// Flattening compiles all that `function` calls for the target of its caller.
template <auto function, typename... Arguments>
[[gnu::flatten]] void portably(Arguments... arguments) {
  function(arguments...);
}

}  // namespace

TileKernel choose_tile_kernel([[maybe_unused]] CpuFeatures features) {
#ifdef __x86_64__
  if (features.avx512) {
    return with_avx512<compare_tile<Bits512>>;
  }
  if (features.avx2) {
    return with_avx2<compare_tile<Bits256>>;
  }
#endif
  return portably<compare_tile<Bits128>>;
}

}  // namespace scalemark::nf::cpu
