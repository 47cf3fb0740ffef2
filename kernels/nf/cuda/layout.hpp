#pragma once

// How the tuned CUDA back end lays out an alignment. It needs no CUDA header.
//
// Each block of 256 rows is a series of panels with 1024 bits a row. One-hot panels have a bit for
// each symbol that occurs in a column. Bit-sliced ones have five bits for each of 192 columns.

#include <algorithm>
#include <cstdint>

#include "kernels/common/portable.hpp"
#include "kernels/nf/counter.hpp"

namespace scalemark::nf::gpu {

constexpr std::uint32_t block_rows = PieceCounter::block_rows;
constexpr std::uint32_t panel_bits = 1024;
constexpr std::uint32_t panel_row_words = panel_bits / 32;
constexpr std::uint32_t panel_words = block_rows * panel_row_words;

/// A slice is what an engine takes from a row at once: one-hot bits, or bit-sliced columns.
constexpr std::uint32_t slice_bits = 256;
constexpr std::uint32_t slice_columns = 32;
constexpr std::uint32_t one_hot_panel_slices = panel_bits / slice_bits;
constexpr std::uint32_t sliced_panel_slices = panel_row_words / symbol_bits;

/// Where a row's word lies in a panel. The 16-byte pieces of a row are permuted, so that the same
/// piece of eight rows is in different banks of shared memory: the 128-byte swizzle of `wgmma`.
SCALEMARK_PORTABLE constexpr std::uint32_t panel_index(std::uint32_t row, std::uint32_t word) {
  return row * panel_row_words + (word ^ row % 8 * 4);
}

/// Which word of a bit-sliced row holds a plane of a slice. The first four share one piece.
SCALEMARK_PORTABLE constexpr std::uint32_t plane_word(std::uint32_t slice, int plane) {
  return plane < 4 ? slice * 4 + plane : sliced_panel_slices * 4 + slice;
}

/// Room for a block of rows in either form, whichever symbols occur.
constexpr std::uint32_t panels_per_block(const Task& task) {
  const std::uint64_t symbols = std::min<std::uint32_t>(task.rows, symbol_count);
  return std::max(divide_up(task.columns * symbols, panel_bits),
                  divide_up(task.columns, sliced_panel_slices * slice_columns));
}

/// The sizes of the tuned counter's buffers.
struct Footprint {
  explicit constexpr Footprint(const Task& task)
      : blocks(divide_up(task.rows, block_rows)),
        symbol_bytes(std::uint64_t{task.rows} * task.columns),
        required_bytes(blocks * block_rows * sizeof(std::uint32_t)),
        panel_bytes(blocks * panels_per_block(task) * panel_words * sizeof(std::uint32_t)),
        directory_bytes((2 * task.columns + panels_per_block(task) + 3) * sizeof(std::uint32_t)) {}

  constexpr std::uint64_t total_bytes() const {
    return symbol_bytes + required_bytes + panel_bytes + directory_bytes;
  }

  std::uint64_t blocks;
  std::uint64_t symbol_bytes;
  std::uint64_t required_bytes;
  std::uint64_t panel_bytes;
  std::uint64_t directory_bytes;
};

/// What the engines read, in device memory.
struct Packed {
  std::uint32_t* panels = nullptr;
  std::uint32_t panels_per_block = 0;
  /// How many slices of a row are in use. It depends on the data, and the host never waits for it.
  std::uint32_t* slices = nullptr;
  std::uint32_t columns = 0;
  bool nongap = false;

  SCALEMARK_PORTABLE std::uint32_t* panel(std::uint64_t block, std::uint32_t index) const {
    return panels + (block * panels_per_block + index) * panel_words;
  }
};

}  // namespace scalemark::nf::gpu
