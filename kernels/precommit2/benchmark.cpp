#include <benchmark/benchmark.h>

#include "kernels/backends/cuda/inventory.hpp"
#include "kernels/precommit2/constants.hpp"
#include "kernels/precommit2/hasher.hpp"

namespace scalemark::precommit2 {
namespace {

/// Hashes a second with the inputs on the device, laid out as in a sector: in groups for the trees'
/// arity, and in layers for the columns'.
void time_hashes(benchmark::State& state, Device& device, Hasher& hasher, std::uint64_t count) {
  const auto arity = static_cast<int>(state.range(0));
  const Buffer inputs = device.allocate(count * arity * node_bytes);
  const Buffer digests = device.allocate(count * node_bytes);
  hasher.synthesise(1, arity - 1, {0, count}, inputs.as<Node>());
  const auto lay_out = arity == 8 ? Preimages::groups : Preimages::columns;
  const auto hash_all = [&] {
    hasher.hash(lay_out(inputs.as<Node>(), arity, count), digests.as<Node>());
    device.drain();
  };
  hash_all();
  for ([[maybe_unused]] const auto& iteration : state) {
    hash_all();
  }
  state.counters["hashes"] = {static_cast<double>(count),
                              benchmark::Counter::kIsIterationInvariantRate};
}

void each_arity(benchmark::internal::Benchmark* benchmark) {
  for (const int arity : arities) {
    benchmark->Arg(arity);
  }
  benchmark->ArgName("arity")->UseRealTime()->Unit(benchmark::kMillisecond);
}

void poseidon_cpu(benchmark::State& state) {
  time_hashes(state, *make_host_device(1), *make_cpu_hasher(1), 1024);
}
BENCHMARK(poseidon_cpu)->Apply(each_arity);

#ifdef SCALEMARK_WITH_CUDA
void poseidon_cuda(benchmark::State& state, std::unique_ptr<Hasher> (*make_hasher)(Device&)) {
  if (find_cuda_gpus().gpus.empty()) {
    return state.SkipWithError("no GPU");
  }
  const auto device = make_cuda_device(0);
  time_hashes(state, *device, *make_hasher(*device), 1 << 22);
}
BENCHMARK_CAPTURE(poseidon_cuda, fastest, make_cuda_hasher)->Apply(each_arity);
BENCHMARK_CAPTURE(poseidon_cuda, any_card, make_cuda_hasher_for_any_card)->Apply(each_arity);
#endif

}  // namespace
}  // namespace scalemark::precommit2
