// Owns the device memory, and joins packing to an engine.

#include <optional>
#include <stdexcept>

#include "kernels/nf/checks.hpp"
#include "kernels/nf/cuda/counters.hpp"
#include "kernels/nf/cuda/engine.hpp"
#include "kernels/nf/cuda/pack.hpp"
#include "kernels/nf/cuda/weigh.hpp"

namespace scalemark::nf::gpu {
namespace {

constexpr int ampere = 80;
constexpr int hopper = 90;

/// In one launch. Thread blocks drift apart in a longer one, until they no longer find each other's
/// rows in the cache.
constexpr std::uint64_t tiles_per_multiprocessor = 128;

std::unique_ptr<Launcher> make_launcher(Device& device, Engine engine) {
  if (!can_run(device, engine)) {
    throw std::invalid_argument("this card or this build lacks the Nf engine's instructions");
  }
  if (engine == Engine::warpgroup_product) {
    return make_warpgroup_product(device);
  }
  return engine == Engine::warp_product ? make_warp_product(device) : make_bit_sliced(device);
}

class TunedCounter final : public Counter, private PieceCounter {
 public:
  TunedCounter(Device& device, const Task& task, Engine engine)
      : device_(device),
        stream_(cuda::stream_of(device)),
        task_(task),
        footprint_(task),
        engine_(engine),
        launch_tiles_(tiles_per_multiprocessor *
                      cuda::attribute_of(device, cudaDevAttrMultiProcessorCount)),
        launcher_(make_launcher(device, engine)),
        symbols_(device.allocate(footprint_.symbol_bytes)),
        required_(device.allocate(footprint_.required_bytes)),
        panels_(device.allocate(footprint_.panel_bytes)),
        directory_(device.allocate(footprint_.directory_bytes)),
        packed_{panels_.as<std::uint32_t>(), panels_per_block(task), directory_.as<std::uint32_t>(),
                task.columns, task.rule.nongap} {
    // The engines read it for the rows that pad the last block too.
    device.fill(required_.data(), 0, required_.bytes());
    if (engine == Engine::warpgroup_product &&
        task.columns <= ShortEngine::max_slices * slice_bits) {
      short_engine_.emplace(device);
    }
  }

  void load(const Symbol* symbols) override { upload(symbols, symbols_, stream_); }

  void pack() override { pack_arc({0, footprint_.blocks}, 0); }

  void count(Share share, std::uint32_t* counts) override {
    check_share(task_, share);
    device_.fill(counts, 0, task_.rows * sizeof(std::uint32_t));
    const Patch all = Patch::among({0, footprint_.blocks});
    const CountJob job{all, share_of({0, all.size()}, share.part, share.parts), tally_for(counts)};
    launch_for_long_rows(job);
    launch_for_short_rows(job);
  }

  PieceCounter* in_pieces() override { return this; }

  Symbol* symbols() override { return symbols_.as<Symbol>(); }

  void pack_arc(Range arc, std::uint64_t packed_blocks) override {
    const AlignmentView alignment{symbols(), task_.rows, task_.columns};
    const Range added{arc.begin + packed_blocks, arc.end};
    if (engine_ == Engine::bit_sliced) {
      pack_bit_sliced(alignment, added, packed_, stream_);
    } else {
      auto* progress = reinterpret_cast<Directory::Progress*>(packed_.slices + 1);
      auto* lists = reinterpret_cast<std::uint32_t*>(progress + 1);
      pack_one_hot(alignment, arc, static_cast<std::uint32_t>(packed_blocks),
                   {progress, lists, lists + task_.columns, lists + 2 * task_.columns}, packed_,
                   stream_);
    }
    if (task_.rule.nongap) {
      find_required_matches(alignment, added, task_.rule, required_.as<std::uint32_t>(), stream_);
    }
  }

  void count_patches(const std::array<Patch, 2>& patches, std::uint32_t* counts) override {
    launch_for_long_rows({.patch = patches[0],
                          .tiles = {0, patches[0].size() + patches[1].size()},
                          .tally = tally_for(counts),
                          .next = patches[1],
                          .next_begin = patches[0].size()});
    for (const Patch& patch : patches) {
      launch_for_short_rows({patch, {0, patch.size()}, tally_for(counts)});
    }
  }

  void match(const Band& band, std::uint32_t* counts) override {
    check_band(task_, band, counts);
    const BandTarget target{band, task_.rows, cell_bytes_for(task_.columns)};
    for_each_trapezoid(band, block_rows, [&](const Trapezoid& tiles) {
      launcher_->launch(packed_, MatchJob{tiles, target, tally_for(counts)});
    });
  }

  void weigh(std::span<const std::uint32_t> counts, WeightParts* parts) override {
    queue_weighing(counts, parts, stream_);
  }

  std::string_view engine_name() const override {
    return names_of(engine_).at(static_cast<std::size_t>(engine_));
  }

 private:
  /// Comes second, because rows that may be long mostly are, and the device may be idle meanwhile.
  void launch_for_short_rows(const CountJob& job) const {
    if (short_engine_ && !job.tiles.empty()) {
      short_engine_->launch(packed_, job);
    }
  }

  void launch_for_long_rows(CountJob job) {
    job.short_slices = short_engine_ ? ShortEngine::max_slices : 0;
    if (packed_.panels_per_block * one_hot_panel_slices <= job.short_slices) {
      return;
    }
    const Range tiles = job.tiles;
    for (std::uint64_t first = tiles.begin; first < tiles.end; first += launch_tiles_) {
      job.tiles = {first, std::min(first + launch_tiles_, tiles.end)};
      launcher_->launch(packed_, job);
    }
  }

  Tally tally_for(std::uint32_t* counts) const {
    return {.rows = task_.rows,
            .required = task_.rule.required_matches(task_.columns),
            .required_by_row = task_.rule.nongap ? required_.as<std::uint32_t>() : nullptr,
            .counts = counts};
  }

  Device& device_;
  cudaStream_t stream_;
  Task task_;
  Footprint footprint_;
  Engine engine_;
  std::uint64_t launch_tiles_;
  std::unique_ptr<Launcher> launcher_;
  std::optional<ShortEngine> short_engine_;
  Buffer symbols_;
  Buffer required_;
  Buffer panels_;
  Buffer directory_;
  Packed packed_;
};

int card_capability(Device& device) {
  return 10 * cuda::attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
         cuda::attribute_of(device, cudaDevAttrComputeCapabilityMinor);
}

}  // namespace

bool can_run(Device& device, Engine engine) {
  if (engine == Engine::warpgroup_product) {
    return card_capability(device) == hopper && compiled_capability() == hopper;
  }
  return engine == Engine::bit_sliced || compiled_capability() >= ampere;
}

Engine fastest_engine(Device& device) {
  if (can_run(device, Engine::warpgroup_product)) {
    return Engine::warpgroup_product;
  }
  // After Hopper, the 1-bit product is only emulated.
  const bool in_hardware = card_capability(device) <= hopper;
  return in_hardware && can_run(device, Engine::warp_product) ? Engine::warp_product
                                                              : Engine::bit_sliced;
}

std::unique_ptr<Counter> make_tuned_counter(Device& device, const Task& task, Engine engine) {
  check_task(task);
  return std::make_unique<TunedCounter>(device, task, engine);
}

}  // namespace scalemark::nf::gpu
