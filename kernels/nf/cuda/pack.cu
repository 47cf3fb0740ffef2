#include <cub/block/block_scan.cuh>

#include "kernels/nf/arc.hpp"
#include "kernels/nf/cuda/pack.hpp"

namespace scalemark::nf::gpu {
namespace {

constexpr std::uint32_t threads = 256;
constexpr std::uint32_t warps = threads / 32;
constexpr std::uint32_t scan_threads = 1024;
constexpr std::uint32_t batch_rows = 16;

/// One column of some rows, loaded without a branch so that the loads overlap. The alignment's last
/// row stands in for those beyond it, whose matches are never counted.
struct Batch {
  __device__ Batch(AlignmentView alignment, std::uint32_t first_row, std::uint32_t column) {
    const Symbol* first = alignment.row(first_row) + column;
    const std::uint32_t last = alignment.rows - 1 - first_row;
#pragma unroll
    for (std::uint32_t row = 0; row < batch_rows; ++row) {
      symbol_masks[row] = 1U << __ldg(first + min(row, last) * alignment.columns);
    }
  }

  std::uint32_t symbol_masks[batch_rows];
};

__global__ void find_symbols(AlignmentView alignment, std::uint32_t* symbols_present) {
  const std::uint32_t column = blockIdx.x * threads + threadIdx.x;
  if (column >= alignment.columns) {
    return;
  }
  std::uint32_t present = 0;
  for (std::uint32_t first = blockIdx.y * batch_rows; first < alignment.rows;
       first += gridDim.y * batch_rows) {
    const Batch batch(alignment, first, column);
    for (const std::uint32_t mask : batch.symbol_masks) {
      present |= mask;
    }
  }
  // Most threads bring nothing new, and would only queue up at the column's word.
  if ((present & ~__ldcg(symbols_present + column)) != 0) {
    atomicOr(symbols_present + column, present);
  }
}

/// One block hands out the bits, column after column.
__global__ __launch_bounds__(scan_threads) void assign_bits(Directory directory, Packed packed,
                                                            std::uint32_t packed_blocks) {
  using Scan = cub::BlockScan<std::uint32_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  const std::uint32_t countable = (1U << symbol_count) - (packed.nongap ? 2 : 1);
  std::uint32_t assigned = 0;
  for (std::uint32_t first = 0; first < packed.columns; first += scan_threads) {
    const std::uint32_t column = first + threadIdx.x;
    const bool exists = column < packed.columns;
    const std::uint32_t present = exists ? directory.symbols_present[column] & countable : 0;
    const std::uint32_t bits = __popc(present);
    std::uint32_t before = 0;
    std::uint32_t total = 0;
    Scan(storage).ExclusiveSum(bits, before, total);
    __syncthreads();
    if (exists) {
      const std::uint32_t first_bit = assigned + before;
      directory.symbols_present[column] = present;
      directory.first_bit[column] = first_bit;
      const std::uint32_t next_panel = divide_up(first_bit, panel_bits);
      if (next_panel != 0 && next_panel * panel_bits < first_bit + bits) {
        directory.first_column[next_panel] = column;
      }
    }
    assigned += total;
  }
  if (threadIdx.x == 0) {
    directory.first_column[0] = 0;
    // Later rows only add symbols, so the same number of bits means that no bit has moved.
    const bool has_moved = packed_blocks == 0 || assigned != directory.progress->bits;
    *directory.progress = {assigned, has_moved ? 0 : packed_blocks};
    *packed.slices = max(static_cast<std::uint32_t>(divide_up(assigned, slice_bits)), 1U);
  }
}

/// A thread block composes one panel in shared memory; `compose` gets it cleared, with its rows.
template <typename Compose>
__device__ void write_panel(AlignmentView alignment, std::uint32_t arc_begin, const Packed& packed,
                            Compose compose) {
  __shared__ uint4 pieces[panel_words / 4];
  for (std::uint32_t piece = threadIdx.x; piece < panel_words / 4; piece += threads) {
    pieces[piece] = {};
  }
  __syncthreads();
  const auto blocks = static_cast<std::uint32_t>(divide_up(alignment.rows, block_rows));
  const std::uint32_t in_arc = arc_begin + blockIdx.x / packed.panels_per_block;
  const std::uint32_t block = in_arc < blocks ? in_arc : in_arc - blocks;
  const std::uint32_t first_row = block * block_rows;
  compose(AlignmentView{alignment.row(first_row), min(+block_rows, alignment.rows - first_row),
                        alignment.columns},
          reinterpret_cast<std::uint32_t*>(pieces));
  __syncthreads();
  auto* panel = reinterpret_cast<uint4*>(packed.panel(block, blockIdx.x % packed.panels_per_block));
  for (std::uint32_t piece = threadIdx.x; piece < panel_words / 4; piece += threads) {
    panel[piece] = pieces[piece];
  }
}

__global__ void write_one_hot(AlignmentView alignment, std::uint32_t arc_begin, Directory directory,
                              Packed packed) {
  const std::uint32_t panel = blockIdx.x % packed.panels_per_block;
  if (panel * one_hot_panel_slices >= *packed.slices ||
      blockIdx.x / packed.panels_per_block < directory.progress->kept_blocks) {
    return;
  }
  write_panel(alignment, arc_begin, packed, [&](AlignmentView block, std::uint32_t* words) {
    for (std::uint32_t column = directory.first_column[panel] + threadIdx.x % 32;
         column < block.columns && directory.first_bit[column] < (panel + 1) * panel_bits;
         column += 32) {
      const std::uint32_t present = directory.symbols_present[column];
      // Wraps around for a column that begins in the panel before.
      const std::uint32_t first_bit = directory.first_bit[column] - panel * panel_bits;
      for (std::uint32_t first = threadIdx.x / 32 * batch_rows; first < block.rows;
           first += warps * batch_rows) {
        const Batch batch(block, first, column);
#pragma unroll
        for (std::uint32_t row = 0; row < batch_rows; ++row) {
          const std::uint32_t own = batch.symbol_masks[row];
          const std::uint32_t bit = first_bit + __popc(present & (own - 1));
          if ((present & own) != 0 && bit < panel_bits) {
            atomicOr(words + panel_index(first + row, bit / 32), 1U << bit % 32);
          }
        }
      }
    }
  });
}

__global__ void write_bit_sliced(AlignmentView alignment, std::uint32_t arc_begin, Packed packed) {
  const std::uint32_t slices = divide_up(alignment.columns, slice_columns);
  const std::uint32_t first_slice = blockIdx.x % packed.panels_per_block * sliced_panel_slices;
  if (first_slice >= slices) {
    return;
  }
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *packed.slices = slices;
  }
  write_panel(alignment, arc_begin, packed, [&](AlignmentView block, std::uint32_t* words) {
    const std::uint32_t lane = threadIdx.x % 32;
    for (std::uint32_t row = threadIdx.x / 32; row < block.rows; row += warps) {
      for (std::uint32_t slice = 0; slice < sliced_panel_slices; ++slice) {
        const std::uint32_t column = (first_slice + slice) * slice_columns + lane;
        const Symbol symbol = column < block.columns ? __ldg(block.row(row) + column) : +gap;
        for (int plane = 0; plane < symbol_bits; ++plane) {
          const std::uint32_t word = __ballot_sync(~0U, symbol >> plane & 1);
          if (lane == 0) {
            words[panel_index(row, plane_word(slice, plane))] = word;
          }
        }
      }
    }
  });
}

/// A warp for each row.
__global__ void write_required(AlignmentView alignment, NeighbourRule rule,
                               std::uint32_t* required) {
  const std::uint32_t row = blockIdx.x * warps + threadIdx.x / 32;
  if (row >= alignment.rows) {
    return;
  }
  std::uint32_t residues = 0;
  for (std::uint32_t first = 0; first < alignment.columns; first += 32) {
    const std::uint32_t column = first + threadIdx.x % 32;
    residues +=
        __popc(__ballot_sync(~0U, column < alignment.columns && alignment.row(row)[column] != gap));
  }
  if (threadIdx.x % 32 == 0) {
    required[row] = rule.required_matches(residues);
  }
}

/// Calls `visit` with each run of consecutive rows in `arc`, and with the number of its first row.
template <typename Visit>
void for_each_run(AlignmentView alignment, Range arc, const Visit& visit) {
  for (const Range blocks : unrolled(arc, divide_up(alignment.rows, block_rows))) {
    if (!blocks.empty()) {
      const auto first_row = static_cast<std::uint32_t>(blocks.begin * block_rows);
      AlignmentView run = alignment.from(first_row);
      run.rows = std::min<std::uint64_t>(run.rows, blocks.size() * block_rows);
      visit(run, first_row);
    }
  }
}

}  // namespace

void pack_one_hot(AlignmentView alignment, Range arc, std::uint32_t packed_blocks,
                  const Directory& directory, const Packed& packed, cudaStream_t stream) {
  if (packed_blocks == 0) {
    cuda::check(cudaMemsetAsync(directory.symbols_present, 0,
                                alignment.columns * sizeof(std::uint32_t), stream),
                "cudaMemsetAsync");
  }
  for_each_run(alignment, {arc.begin + packed_blocks, arc.end},
               [&](AlignmentView added, std::uint32_t /*first_row*/) {
                 // Enough threads to fill a card, but few atomic operations on each column.
                 constexpr std::uint64_t most_threads_a_column = 256;
                 const dim3 grid(
                     divide_up(alignment.columns, threads),
                     std::min(divide_up(added.rows, batch_rows), most_threads_a_column));
                 find_symbols<<<grid, threads, 0, stream>>>(added, directory.symbols_present);
                 cuda::check_launch("find_symbols");
               });
  assign_bits<<<1, scan_threads, 0, stream>>>(directory, packed, packed_blocks);
  cuda::check_launch("assign_bits");
  write_one_hot<<<arc.size() * packed.panels_per_block, threads, 0, stream>>>(alignment, arc.begin,
                                                                              directory, packed);
  cuda::check_launch("write_one_hot");
}

void pack_bit_sliced(AlignmentView alignment, Range arc, const Packed& packed,
                     cudaStream_t stream) {
  write_bit_sliced<<<arc.size() * packed.panels_per_block, threads, 0, stream>>>(alignment,
                                                                                 arc.begin, packed);
  cuda::check_launch("write_bit_sliced");
}

void find_required_matches(AlignmentView alignment, Range arc, const NeighbourRule& rule,
                           std::uint32_t* required, cudaStream_t stream) {
  for_each_run(alignment, arc, [&](AlignmentView run, std::uint32_t first_row) {
    write_required<<<divide_up(run.rows, warps), threads, 0, stream>>>(run, rule,
                                                                       required + first_row);
    cuda::check_launch("write_required");
  });
}

}  // namespace scalemark::nf::gpu
