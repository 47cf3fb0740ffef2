#include "harness/workloads/pow/pow_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/common/stopwatch.hpp"
#include "harness/common/text.hpp"
#include "harness/workloads/pow/check.hpp"
#include "harness/workloads/pow/team_search.hpp"
#include "kernels/common/mix.hpp"

namespace scalemark::pow {
namespace {

bool is_better(const Solution& left, const Solution& right) {
  return std::tie(left.digest, left.index) < std::tie(right.digest, right.index);
}

class PowRun final : public Run {
 public:
  PowRun(Puzzle puzzle, std::unique_ptr<Miner> miner, const Context& context)
      : puzzle_(std::move(puzzle)),
        context_(context),
        solutions_(puzzle_.searches),
        seconds_(puzzle_.searches),
        own_digests_(puzzle_.searches) {
    const std::uint64_t needed =
        puzzle_.hashes.value_or(std::uint64_t{1} << std::min(puzzle_.difficulty, 63));
    const Pace own = team().size() > 1 ? miner->team_pace(needed / team().size())
                                       : Pace{miner->step_hashes(needed), miner->depth()};
    pace_ = {team().min(own.step_hashes), static_cast<int>(team().min(own.depth))};
    add_miners(std::move(miner));
  }

  void execute(StageClock& clock) override {
    stopwatch_ = {};
    useful_hashes_ = 0;
    clock.enter("prefix");
    const Prefix prefix(puzzle_.prefix);
    clock.enter("hash");
    if (puzzle_.hashes) {
      solutions_.front() = smallest_digest(prefix);
      useful_hashes_ = *puzzle_.hashes;
    } else {
      first_hits(prefix);
    }
  }

  Answer answer() override {
    const std::vector<std::uint64_t> digests = all_digests();
    const Solution& first = solutions_.front();
    Answer answer{.work = static_cast<double>(useful_hashes_),
                  .details = {{"index", first.index},
                              {"suffix", std::string(first.suffix.data(), first.suffix.size())},
                              {"digest", to_hex(first.digest)},
                              {"useful_hashes", useful_hashes_},
                              {"computed_hashes", std::reduce(digests.begin(), digests.end())}}};
    // What is left of one compression's rounds and schedule after all that can be done beforehand.
    constexpr double least_instructions_a_hash = 1000;
    answer.demands.set("integer", answer.work * least_instructions_a_hash);
    std::vector<double> indices;
    indices.reserve(solutions_.size());
    std::uint64_t fingerprint = 0;
    for (const Solution& solution : solutions_) {
      indices.push_back(static_cast<double>(solution.index));
      fingerprint = mix64(mix64(fingerprint + solution.index) + head_of(solution.digest));
    }
    if (!puzzle_.is_baseline) {
      answer.fingerprint = fmt::format("{:016x}", fingerprint);
    }
    // A budget has no time to solution, so its one entry must not pass for a search.
    if (!puzzle_.hashes) {
      answer.expected_work = std::ldexp(static_cast<double>(puzzle_.searches), puzzle_.difficulty);
      answer.series = {{"search_index", std::move(indices)},
                       {"search_seconds", seconds_},
                       {"search_digests", {digests.begin(), digests.end()}}};
    }
    return answer;
  }

  void check() override {
    check_solutions(puzzle_, solutions_, all_digests(), team().rank(), team().size());
  }

 private:
  Team& team() const { return context_.team; }
  Miner& first_miner() const { return *miners_.front(); }

  /// A lone rank takes one search after the other, because its own hit cuts its later steps short.
  void add_miners(std::unique_ptr<Miner> first) {
    const std::uint64_t wanted =
        team().size() == 1 ? 1 : std::min<std::uint64_t>(puzzle_.searches, pace_.depth);
    for (std::unique_ptr<Miner> next = std::move(first); next;) {
      miners_.push_back(std::move(next));
      next = miners_.size() < wanted ? first_miner().make_sibling() : nullptr;
    }
  }

  Solution solution_at(const Prefix& prefix, std::uint64_t seed, std::uint64_t index) const {
    const Suffix suffix = first_miner().suffix(seed, index);
    return {index, suffix, prefix.digest_with(suffix)};
  }

  void first_hits(const Prefix& prefix) {
    std::uint64_t ended = 0;
    const auto keep = [&](const Finding& found) {
      solutions_[found.search] =
          solution_at(prefix, puzzle_.first_seed + found.search, found.index);
      seconds_[found.search] = found.seconds;
      own_digests_[found.search] = found.own_digests;
      useful_hashes_ += found.index + 1;
      ++ended;
    };
    find_first_hits(team(), miners_, puzzle_, prefix, pace_, keep,
                    [&](std::uint64_t done) { show(std::min(ended, puzzle_.searches - 1), done); });
  }

  Solution smallest_digest(const Prefix& prefix) {
    first_miner().start(prefix, puzzle_.first_seed, Goal::smallest_digest());
    spend_budget(team(), first_miner(), *puzzle_.hashes,
                 [&](std::uint64_t done) { show(0, done); });
    const Tally tally = first_miner().stop();
    own_digests_[0] = tally.digests;

    Solution best{.index = no_index};  // All that a rank without a share has.
    best.digest.fill(0xff);
    for (const std::uint64_t index : tally.contenders) {
      best = std::min(best, solution_at(prefix, puzzle_.first_seed, index), is_better);
    }
    return std::ranges::min(team().all_gather(best), is_better);
  }

  void show(std::uint64_t search, std::uint64_t hashes_in_search) const {
    context_.show_status([&] {
      const auto hashes = static_cast<double>(useful_hashes_ + hashes_in_search);
      const double seconds = stopwatch_.seconds();
      const std::string place = puzzle_.searches > 1
                                    ? fmt::format("search {} of {}: ", search + 1, puzzle_.searches)
                                    : "";
      return fmt::format("{}{} in {:.1f} s, {}", place, format_si(hashes, "hashes"), seconds,
                         format_si(hashes / seconds, "H/s"));
    });
  }

  /// Collective.
  std::vector<std::uint64_t> all_digests() const {
    std::vector<std::uint64_t> digests = own_digests_;
    team().sum(digests);
    return digests;
  }

  Puzzle puzzle_;
  std::vector<std::unique_ptr<Miner>> miners_;  ///< One for each search that runs at a time.
  const Context& context_;
  Pace pace_;  ///< The same on all ranks.

  Stopwatch stopwatch_;
  std::uint64_t useful_hashes_ = 0;
  std::vector<Solution> solutions_;
  std::vector<double> seconds_;
  std::vector<std::uint64_t> own_digests_;
};

}  // namespace

std::unique_ptr<Run> make_run(Puzzle puzzle, std::unique_ptr<Miner> miner, const Context& context) {
  return std::make_unique<PowRun>(std::move(puzzle), std::move(miner), context);
}

}  // namespace scalemark::pow
