#pragma once

// Each function only queues its work. The alignments are in device memory. It reads only the rows
// of its `arc` of blocks (see arc.hpp).

#include "kernels/common/cuda.hpp"
#include "kernels/nf/cuda/layout.hpp"

namespace scalemark::nf::gpu {

/// Which one-hot bit stands for what.
struct Directory {
  struct Progress {
    std::uint32_t bits;         ///< How many are assigned.
    std::uint32_t kept_blocks;  ///< The arc's first blocks, which need not be written again.
  };

  Progress* progress = nullptr;
  std::uint32_t* symbols_present = nullptr;  ///< [column], a bit for each symbol.
  std::uint32_t* first_bit = nullptr;        ///< [column]
  std::uint32_t* first_column = nullptr;     ///< [panel]
};

inline void upload(const Symbol* symbols, const Buffer& to, cudaStream_t stream) {
  cuda::check(cudaMemcpyAsync(to.data(), symbols, to.bytes(), cudaMemcpyHostToDevice, stream),
              "cudaMemcpyAsync");
}

/// The first `packed_blocks` have been packed by earlier calls.
void pack_one_hot(AlignmentView alignment, Range arc, std::uint32_t packed_blocks,
                  const Directory& directory, const Packed& packed, cudaStream_t stream);
void pack_bit_sliced(AlignmentView alignment, Range arc, const Packed& packed, cudaStream_t stream);

/// For each row, the matches that make another row its neighbour under a `nongap` rule.
void find_required_matches(AlignmentView alignment, Range arc, const NeighbourRule& rule,
                           std::uint32_t* required, cudaStream_t stream);

}  // namespace scalemark::nf::gpu
