#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/common/cpu_features.hpp"
#include "kernels/common/device.hpp"
#include "kernels/common/range.hpp"
#include "kernels/pow/rules.hpp"
#include "kernels/pow/scoreboard.hpp"

namespace scalemark::pow {

/// How a search is fed to a miner.
struct Pace {
  std::uint64_t step_hashes = 0;
  int depth = 0;  ///< How many steps may be queued at once, by a miner and its siblings together.
};

/// Hashes ranges of candidates, called steps, for one search at a time.
class Miner {
 public:
  Miner() = default;
  Miner(const Miner&) = delete;
  Miner& operator=(const Miner&) = delete;
  virtual ~Miner() = default;

  /// The size of step that suits it, given that about `needed` candidates have to be tried.
  virtual std::uint64_t step_hashes(std::uint64_t needed) const = 0;
  /// How many such steps may be queued at once.
  virtual int depth() const = 0;
  /// For one of several ranks, where all that is queued when another rank finds a hit is wasted.
  virtual Pace team_pace(std::uint64_t needed) const { return {step_hashes(needed), depth()}; }
  virtual Suffix suffix(std::uint64_t seed, std::uint64_t index) const {
    return suffix_of(seed, index);
  }

  /// A miner for one more search at the same time, on the same processor. Null if there is none.
  virtual std::unique_ptr<Miner> make_sibling() const { return nullptr; }

  /// `prefix` must outlive the search.
  virtual void start(const Prefix& prefix, std::uint64_t seed, Goal goal) = 0;
  /// A tuned miner's steps begin at multiples of 62. Candidates behind a known hit may be skipped.
  virtual void queue(Range indices) = 0;
  /// Nothing while the oldest queued step is running. Otherwise removes that step and returns
  /// Scoreboard::best(), which takes in that step and those before it.
  virtual std::optional<std::uint64_t> poll() = 0;
  /// Passes when the queued steps, with those of its siblings, no longer fill the processor.
  virtual Event busy_until() const { return {}; }
  /// Lets the queued steps be skipped, without waiting for them. Only stop() may follow.
  virtual void abandon() {}
  /// Ends the search. A search for the first hit may have steps left, which are abandoned.
  virtual Tally stop() = 0;
};

/// Uses the fastest instructions among `features`.
std::unique_ptr<Miner> make_cpu_miner(int threads, CpuFeatures features);
std::unique_ptr<Miner> make_cpu_baseline(int threads);

// These exist only in a build with CUDA. `device` must outlive the miner.
std::unique_ptr<Miner> make_cuda_miner(Device& device);
/// What make_cuda_miner() gives on cards whose double-precision pipe it does not use.
std::unique_ptr<Miner> make_cuda_integer_miner(Device& device);
std::unique_ptr<Miner> make_cuda_baseline(Device& device);

}  // namespace scalemark::pow
