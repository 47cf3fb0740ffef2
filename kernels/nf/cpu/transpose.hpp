#pragma once

#include "kernels/common/cpu_features.hpp"
#include "kernels/nf/band.hpp"

namespace scalemark::nf {

/// Cells in host memory, and where their mirror image goes.
struct Transposition {
  Cells from;
  Cells to;
  std::uint64_t columns = 0;  ///< Of `from`, which has band_step rows.
  std::uint32_t cell_bytes = 0;
};

/// Writes past the caches, since a matrix is far larger than they are.
void transpose_cells(const Transposition& job, CpuFeatures features);

}  // namespace scalemark::nf
