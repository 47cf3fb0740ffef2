#include <algorithm>
#include <type_traits>
#include <vector>

#include "kernels/common/cuda.hpp"
#include "kernels/precommit2/constants.hpp"
#include "kernels/precommit2/cuda/poseidon.cuh"
#include "kernels/precommit2/cuda/warpgroup_poseidon.cuh"
#include "kernels/precommit2/synthetic.hpp"

namespace scalemark::precommit2 {
namespace {

constexpr int block_threads = 256;

__device__ std::uint64_t thread_index() {
  return std::uint64_t{blockIdx.x} * block_threads + threadIdx.x;
}

__global__ void __launch_bounds__(block_threads)
    encode_kernel(const Node* data, const Node* labels, std::uint64_t count, Node* replica) {
  if (const std::uint64_t index = thread_index(); index < count) {
    store_node(replica + index, canonical(load_node(data + index) + load_node(labels + index)));
  }
}

__global__ void __launch_bounds__(block_threads)
    synthesise_kernel(SyntheticNodes synthetic, Range nodes, Node* inputs) {
  const std::uint32_t layer = blockIdx.y;
  if (const std::uint64_t index = thread_index(); index < nodes.size()) {
    store_node(inputs + layer * nodes.size() + index, synthetic.at(layer, nodes.begin + index));
  }
}

/// The kernels of one arity, with their tables.
class Poseidon {
 public:
  using Kernel = void (*)(DeviceSchedule, Preimages, Node*);

  template <int arity>
  Poseidon(Device& device, bool uses_warpgroups, std::integral_constant<int, arity> /*tag*/)
      : kernel_(poseidon_kernel<arity + 1>),
        short_kernel_(short_poseidon_kernel<arity + 1>),
        warpgroup_kernel_(uses_warpgroups ? warpgroup_poseidon_kernel<arity + 1> : nullptr),
        tiles_bytes_(sizeof(SharedTiles<arity + 1>)),
        warpgroup_bytes_(sizeof(WarpgroupState<arity + 1>)),
        multiprocessors_(cuda::attribute_of(device, cudaDevAttrMultiProcessorCount)) {
    const Schedule schedule(arity, tile_reduction_bits);
    const Tile* const tiles = upload(device, make_tiles(schedule, arity + 1));
    schedule_ = {.rounds = upload(device, schedule.rounds),
                 .round_count = static_cast<int>(schedule.rounds.size()),
                 .shift_count = static_cast<int>(schedule.shift_rounds().size()),
                 .tiles = tiles,
                 .shift_tiles = tiles + schedule.shift_rounds().front().first_coefficient,
                 .lower_tiles = tiles + schedule.coefficients.size(),
                 .constants = upload(device, schedule.constants)};
    if (uses_warpgroups) {
      cuda::check(
          cudaFuncSetAttribute(warpgroup_kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               tiles_bytes_ + most_warpgroups * warpgroup_bytes_),
          "cudaFuncSetAttribute");
    }
  }

  void launch(const Preimages& preimages, Node* digests, cudaStream_t stream) const {
    const std::uint64_t warps = divide_up(preimages.count, warp_lanes);
    if (warps <= multiprocessors_) {
      short_kernel_<<<warps, (preimages.arity + 1) * warp_lanes, 0, stream>>>(schedule_, preimages,
                                                                              digests);
    } else if (warpgroup_kernel_ != nullptr) {
      // Blocks are no larger than needed, which leaves room for the other tree's.
      const std::uint64_t all = divide_up(warps, warpgroup_warps);
      const std::uint64_t blocks = std::min(all, multiprocessors_);
      const auto each = std::min<std::uint64_t>(divide_up(all, blocks), most_warpgroups);
      warpgroup_kernel_<<<blocks, each * warpgroup_hashes, tiles_bytes_ + each * warpgroup_bytes_,
                          stream>>>(schedule_, preimages, digests);
    } else {
      kernel_<<<warps, warp_lanes, 0, stream>>>(schedule_, preimages, digests);
    }
    cuda::check_launch("poseidon_kernel");
  }

 private:
  template <typename Entry>
  const Entry* upload(Device& device, const std::vector<Entry>& table) {
    const Buffer& buffer = tables_.emplace_back(device.allocate(table.size() * sizeof(Entry)));
    device.copy(buffer.data(), table.data(), buffer.bytes());
    return buffer.as<Entry>();
  }

  Kernel kernel_;
  Kernel short_kernel_;
  Kernel warpgroup_kernel_;  ///< Null where it is not used.
  std::uint32_t tiles_bytes_;
  std::uint32_t warpgroup_bytes_;
  std::uint64_t multiprocessors_;
  std::vector<Buffer> tables_;
  DeviceSchedule schedule_{};
};

class CudaHasher final : public Hasher {
 public:
  CudaHasher(Device& device, bool uses_warpgroups)
      : stream_(cuda::stream_of(device)),
        by_arity_{{{device, uses_warpgroups, std::integral_constant<int, arities[0]>()},
                   {device, uses_warpgroups, std::integral_constant<int, arities[1]>()},
                   {device, uses_warpgroups, std::integral_constant<int, arities[2]>()}}} {}

  void hash(const Preimages& preimages, Node* digests) override {
    if (preimages.count != 0) {
      by_arity_[arity_index(preimages.arity)].launch(preimages, digests, stream_);
    }
  }

  void encode(const Node* data, const Node* labels, std::uint64_t count, Node* replica) override {
    if (count != 0) {
      encode_kernel<<<divide_up(count, block_threads), block_threads, 0, stream_>>>(data, labels,
                                                                                    count, replica);
      cuda::check_launch("encode_kernel");
    }
  }

  void synthesise(std::uint64_t seed, int layers, Range nodes, Node* inputs) override {
    if (!nodes.empty()) {
      const dim3 grid(divide_up(nodes.size(), block_threads), layers + 1);
      synthesise_kernel<<<grid, block_threads, 0, stream_>>>(SyntheticNodes(seed), nodes, inputs);
      cuda::check_launch("synthesise_kernel");
    }
  }

 private:
  cudaStream_t stream_;
  std::array<Poseidon, arities.size()> by_arity_;
};

}  // namespace

std::unique_ptr<Hasher> make_cuda_hasher(Device& device) {
  // Only code that was compiled for Hopper has its instructions, and that runs on no other card.
  cudaFuncAttributes compiled{};
  cuda::check(cudaFuncGetAttributes(&compiled, encode_kernel), "cudaFuncGetAttributes");
  return std::make_unique<CudaHasher>(device, compiled.ptxVersion == 90);
}

std::unique_ptr<Hasher> make_cuda_hasher_for_any_card(Device& device) {
  return std::make_unique<CudaHasher>(device, false);
}

}  // namespace scalemark::precommit2
