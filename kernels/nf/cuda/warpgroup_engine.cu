// The 1-bit product on Hopper. A cluster of two thread blocks takes a tile: each has half of its
// rows, and fetches half of its partners for both. In a block, one thread keeps a ring of stages
// filled, across tiles, while two warpgroups multiply 64 rows each by all the partners.

#include "kernels/nf/cuda/store.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "kernels/common/hopper.cuh"
#endif

namespace scalemark::nf::gpu {
namespace {

constexpr std::uint32_t cluster_blocks = 2;
constexpr std::uint32_t multiplying_warps = Stage::rows / Strip::rows;
constexpr std::uint32_t product_threads = (multiplying_warps + 1) * 32;
constexpr std::uint32_t ring_stages = 4;
constexpr std::uint32_t stage_alignment = 1024;
constexpr std::uint32_t product_shared_bytes = ring_stages * sizeof(Stage) + stage_alignment;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

static_assert(panel_bits == hopper::panel_bits && slice_bits == hopper::slice_bits);

/// There are never more clusters than tiles.
__device__ std::uint32_t cluster_count() { return gridDim.x / cluster_blocks; }
__device__ std::uint32_t own_cluster() { return blockIdx.x / cluster_blocks; }

/// A cluster's tiles, in shared memory. Each thread looks one up beforehand, since doing so between
/// the products would hold them up and take their registers.
struct TileList {
  const Tile* tiles;
  std::uint32_t count;
};

struct Ring {
  Stage* stages;
  hopper::Barrier* filled;
  hopper::Barrier* emptied;
  std::uint32_t position = 0;

  __device__ std::uint32_t slot() const { return position % ring_stages; }
  __device__ std::uint32_t parity() const { return position / ring_stages % 2; }

  /// Tells both blocks that this warp is done with the stage before the current one.
  __device__ void release_previous() const {
    if (threadIdx.x % 32 < cluster_blocks) {
      emptied[(position - 1) % ring_stages].arrive_in(threadIdx.x % 32);
    }
  }
};

__device__ void fetch_tile(const Packed& packed, Tile tile, std::uint32_t slices, Ring& ring) {
  constexpr std::uint32_t half_bytes = sizeof(Stage::of_rows);
  const std::uint32_t own_half = blockIdx.x % cluster_blocks * (panel_words / 2);
  for (std::uint32_t panel = 0; panel * one_hot_panel_slices < slices; ++panel, ++ring.position) {
    Stage& stage = ring.stages[ring.slot()];
    hopper::Barrier& filled = ring.filled[ring.slot()];
    ring.emptied[ring.slot()].wait(ring.parity() ^ 1);
    filled.arrive_expecting(sizeof(Stage));
    hopper::copy_to_shared(stage.of_rows, packed.panel(tile.row_block, panel) + own_half,
                           half_bytes, filled);
    hopper::copy_to_both(stage.of_partners + own_half,
                         packed.panel(tile.partner_block, panel) + own_half, half_bytes, filled);
  }
}

/// Starts the products of `count` slices from `first` on, and frees the stage that was done before.
/// A branch among them would make the compiler wait for each.
template <std::uint32_t count>
__device__ __forceinline__ void multiply_slices(Strip (&strips)[2], std::uint32_t first_row,
                                                std::uint32_t first, Ring& ring) {
  const Stage& stage = ring.stages[ring.slot()];
  const std::uint32_t in_panel = first % one_hot_panel_slices;
  ring.filled[ring.slot()].wait(ring.parity());
  const std::uint64_t rows = hopper::describe(stage.of_rows + first_row * panel_row_words);
  const std::uint64_t partners = hopper::describe(stage.of_partners);
  hopper::begin_products();
#pragma unroll
  for (std::uint32_t slice = 0; slice < count; ++slice) {
    const std::uint32_t offset = (in_panel + slice) * hopper::slice_offset;
    hopper::multiply(strips, rows + offset, partners + offset, slice != 0 || first != 0);
  }
  hopper::commit_products();
  if (first != 0 && in_panel == 0) {
    ring.release_previous();
  }
}

/// Calls `meanwhile` once. The two warpgroups do so at different times, each while the other keeps
/// the tensor cores busy.
template <typename Meanwhile>
__device__ __forceinline__ void multiply_tile(Strip (&strips)[2], std::uint32_t warpgroup,
                                              std::uint32_t slices, Ring& ring,
                                              Meanwhile meanwhile) {
  const std::uint32_t first_row = warpgroup * 4 * Strip::rows;
  const std::uint32_t whole_panels = slices / one_hot_panel_slices;
  const std::uint32_t turn = warpgroup * whole_panels / 2;
#pragma unroll 1
  for (std::uint32_t panel = 0; panel < whole_panels; ++panel, ++ring.position) {
    multiply_slices<one_hot_panel_slices>(strips, first_row, panel * one_hot_panel_slices, ring);
    if (panel == turn) {
      meanwhile();
    }
  }
#pragma unroll 1
  for (std::uint32_t slice = whole_panels * one_hot_panel_slices; slice < slices; ++slice) {
    multiply_slices<1>(strips, first_row, slice, ring);
  }
  ring.position += slices % one_hot_panel_slices != 0 ? 1 : 0;
  if (whole_panels == 0) {
    meanwhile();
  }
  hopper::finish_products(strips);
  ring.release_previous();
}

template <typename Job>
__device__ __forceinline__ void multiply_tiles(const Job& job, TileList list, std::uint32_t warp,
                                               std::uint32_t slices, Ring& ring) {
  const std::uint32_t own_row = blockIdx.x % cluster_blocks * Stage::rows + warp * Strip::rows;
  Strip strips[2] = {};
  Verdicts verdicts[2] = {};
  Corner corner{};
  const auto settle_last_tile = [&] {
    settle(job.tally, verdicts[0], corner);
    settle(job.tally, verdicts[1], {corner.row, corner.partner + Strip::partners});
  };
  for (std::uint32_t index = 0; index < list.count; ++index) {
    multiply_tile(strips, warp / 4, slices, ring, [&] {
      if (index != 0) {
        settle_last_tile();
      }
      const Tile tile = list.tiles[index];
      corner = {tile.row_block * block_rows + own_row, tile.partner_block * block_rows};
    });
    verdicts[0] = empty_strip(job, strips[0], corner);
    verdicts[1] = empty_strip(job, strips[1], {corner.row, corner.partner + Strip::partners});
  }
  settle_last_tile();
}

template <typename Job>
__device__ __forceinline__ void run_cluster(const Packed& packed, const Job& job, Range part) {
  extern __shared__ char unaligned[];
  __shared__ hopper::Barrier filled[ring_stages];
  __shared__ hopper::Barrier emptied[ring_stages];
  Ring ring{reinterpret_cast<Stage*>(unaligned + -shared_address(unaligned) % stage_alignment),
            filled, emptied};
  if (threadIdx.x < ring_stages) {
    filled[threadIdx.x].initialise(1);
    emptied[threadIdx.x].initialise(cluster_blocks * multiplying_warps);
  }
  __shared__ Tile tiles[product_threads];
  const auto from_own = static_cast<std::uint32_t>(part.size()) - own_cluster();
  const TileList list{tiles, (from_own + cluster_count() - 1) / cluster_count()};
  if (threadIdx.x < list.count) {
    tiles[threadIdx.x] = job.tile(part.begin + own_cluster() + threadIdx.x * cluster_count());
  }
  hopper::synchronise_cluster();

  // The shuffles show the compiler that these are the same throughout a warp.
  const std::uint32_t slices = __shfl_sync(~0U, *packed.slices, 0);
  const std::uint32_t warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
  if (warp < multiplying_warps) {
    multiply_tiles(job, list, warp, slices, ring);
  } else if (threadIdx.x % 32 == 0) {
    for (std::uint32_t index = 0; index < list.count; ++index) {
      fetch_tile(packed, list.tiles[index], slices, ring);
    }
  }
  // The other block may still be arriving at this one's barriers.
  __syncwarp();
  hopper::synchronise_cluster();
}

#endif

/// Takes a `part` of the job's tiles, of which no cluster gets more than it has threads in a block.
template <typename Job>
__global__ __launch_bounds__(product_threads, 1) void warpgroup_product(Packed packed, Job job,
                                                                        Range part) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  if (*packed.slices > job.short_slices) {
    run_cluster(packed, job, part);
  }
#else
  __trap();
#endif
}

class WarpgroupLauncher final : public Launcher {
 public:
  explicit WarpgroupLauncher(Device& device)
      : cluster_size_{.id = cudaLaunchAttributeClusterDimension,
                      .val = {.clusterDim = {cluster_blocks, 1, 1}}},
        config_{.gridDim = cluster_blocks,
                .blockDim = product_threads,
                .dynamicSmemBytes = product_shared_bytes,
                .stream = cuda::stream_of(device),
                .attrs = &cluster_size_,
                .numAttrs = 1} {
    allow_shared_bytes(warpgroup_product<CountJob>, product_shared_bytes);
    allow_shared_bytes(warpgroup_product<MatchJob>, product_shared_bytes);
    cuda::check(
        cudaOccupancyMaxActiveClusters(&resident_clusters_, warpgroup_product<CountJob>, &config_),
        "cudaOccupancyMaxActiveClusters");
  }

  void launch(const Packed& packed, const CountJob& job) override { launch_job(packed, job); }
  void launch(const Packed& packed, const MatchJob& job) override { launch_job(packed, job); }

 private:
  template <typename Job>
  void launch_job(const Packed& packed, const Job& job) {
    const std::uint64_t parts =
        divide_up(job.size(), std::uint64_t{product_threads} * resident_clusters_);
    for (std::uint64_t number = 0; number < parts; ++number) {
      const Range part = share_of({0, job.size()}, number, parts);
      config_.gridDim = cluster_blocks * std::min<std::uint64_t>(part.size(), resident_clusters_);
      cuda::check(cudaLaunchKernelEx(&config_, warpgroup_product<Job>, packed, job, part),
                  "warpgroup_product");
    }
  }

  cudaLaunchAttribute cluster_size_;
  cudaLaunchConfig_t config_;
  int resident_clusters_ = 0;
};

}  // namespace

std::unique_ptr<Launcher> make_warpgroup_product(Device& device) {
  return std::make_unique<WarpgroupLauncher>(device);
}

int compiled_capability() {
  cudaFuncAttributes attributes{};
  cuda::check(cudaFuncGetAttributes(&attributes, warpgroup_product<CountJob>),
              "cudaFuncGetAttributes");
  return attributes.ptxVersion;
}

}  // namespace scalemark::nf::gpu
