#include "harness/workloads/pow/team_search.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/common/errors.hpp"
#include "harness/common/stage_clock.hpp"
#include "harness/common/stopwatch.hpp"

namespace scalemark::pow {
namespace {

/// A sound miner gets this far without a hit once in e^64 searches; a broken one must not hang.
std::uint64_t hopeless_index(int difficulty) {
  return std::uint64_t{1} << std::min(difficulty + 6, 63);
}

/// The ranks poll at their own pace, but all queue the same steps and vote on each of them once.
/// That holds because only the results of votes, taken in order, decide what is queued next.
class TeamSearch {
 public:
  TeamSearch(Team& team, std::span<const std::unique_ptr<Miner>> miners, const Puzzle& puzzle,
             const Prefix& prefix, Pace pace)
      : team_(team),
        puzzle_(puzzle),
        prefix_(prefix),
        step_hashes_(pace.step_hashes),
        round_hashes_(pace.step_hashes * team.size()),
        depth_(pace.depth) {
    for (const std::unique_ptr<Miner>& miner : miners) {
      lanes_.push_back(next_search_on(*miner));
    }
  }

  /// Returns false when all searches have ended, and else once the oldest step's vote is due.
  bool advance() {
    queue_steps();
    if (steps_.empty()) {
      return false;
    }
    // Other ranks wait for this one's votes, so those come first. A lone rank's are final at once.
    while (voted_ < steps_.size() && (voted_ == 0 || team_.size() > 1)) {
      if (!vote_on_next_step() && voted_ > 0 && steps_.front().vote.done.has_passed()) {
        break;
      }
    }
    return true;
  }

  /// Acts on the oldest step's vote, which may end its search. Each miner's last search is left
  /// to last_findings().
  std::optional<Finding> settle() {
    team_.wait(steps_.front().vote.done);
    book_time();
    const Step step = std::move(steps_.front());
    steps_.pop_front();
    --voted_;
    if (step.lane == nullptr) {
      return std::nullopt;
    }
    // A hit from a later round has to wait until all ranks have tried what lies before it.
    const std::uint64_t tried = ++step.lane->agreed_rounds * round_hashes_;
    if (*step.vote.value < tried) {
      return end_search(*step.lane, *step.vote.value);
    }
    if (tried >= hopeless_index(puzzle_.difficulty)) {
      throw WrongAnswer("no hit among the first " + std::to_string(tried) + " candidates");
    }
    return std::nullopt;
  }

  /// Of the searches whose finding has not been returned.
  std::uint64_t hashes_of_open_searches() const {
    std::uint64_t rounds = 0;
    for (const Lane& lane : lanes_) {
      rounds += lane.agreed_rounds;
    }
    return rounds * round_hashes_;
  }

  /// For when advance() has returned false.
  std::vector<Finding> last_findings() const {
    std::vector<Finding> findings;
    findings.reserve(retired_.size());
    for (const auto& [miner, finding] : retired_) {
      findings.emplace_back(finding).own_digests = miner->stop().digests;
    }
    return findings;
  }

 private:
  /// A miner and its search.
  struct Lane {
    Miner* miner = nullptr;  ///< Null once no search is left for it.
    std::uint64_t search = 0;
    std::uint64_t queued_rounds = 0;
    std::uint64_t agreed_rounds = 0;
    double seconds = 0;

    std::uint64_t open_rounds() const { return queued_rounds - agreed_rounds; }
  };

  struct Step {
    Lane* lane = nullptr;  ///< Null if its search has ended.
    PendingMinimum vote;
  };

  Lane next_search_on(Miner& miner) {
    if (started_ == puzzle_.searches) {
      return {};
    }
    miner.start(prefix_, puzzle_.first_seed + started_, Goal::first_hit(puzzle_.difficulty));
    return {&miner, started_++};
  }

  void queue_steps() {
    while (steps_.size() < depth_) {
      Lane& lane = *std::ranges::min_element(lanes_, {}, [](const Lane& each) {
        return each.miner != nullptr ? each.open_rounds() : UINT64_MAX;
      });
      if (lane.miner == nullptr) {
        return;
      }
      const std::uint64_t begin =
          lane.queued_rounds++ * round_hashes_ + team_.rank() * step_hashes_;
      lane.miner->queue({begin, begin + step_hashes_});
      steps_.push_back({&lane});
      if (StageClock* clock = team_.clock(); clock != nullptr && team_.size() > 1) {
        clock->busy_until(lane.miner->busy_until());
      }
    }
  }

  /// Returns false while that step is running.
  bool vote_on_next_step() {
    Step& step = steps_[voted_];
    // An abandoned step gets its vote too, since a faster rank may have begun it already.
    const std::optional<std::uint64_t> best =
        step.lane != nullptr ? step.lane->miner->poll() : no_index;
    if (best) {
      step.vote = team_.start_min(*best);
      ++voted_;
    }
    return best.has_value();
  }

  void book_time() {
    std::uint64_t open_rounds = 0;
    for (const Lane& lane : lanes_) {
      open_rounds += lane.open_rounds();
    }
    if (open_rounds == 0) {
      return;
    }
    const double seconds = std::exchange(unbooked_, {}).seconds();
    for (Lane& lane : lanes_) {
      lane.seconds +=
          seconds * static_cast<double>(lane.open_rounds()) / static_cast<double>(open_rounds);
    }
  }

  std::optional<Finding> end_search(Lane& lane, std::uint64_t index) {
    Finding finding{lane.search, index, 0, lane.seconds + std::exchange(unbooked_, {}).seconds()};
    for (Step& step : steps_) {
      step.lane = step.lane == &lane ? nullptr : step.lane;
    }
    if (started_ == puzzle_.searches) {
      // Stopping would wait for its steps, and the other searches would run dry meanwhile.
      lane.miner->abandon();
      retired_.emplace_back(std::exchange(lane.miner, nullptr), finding);
      lane.queued_rounds = lane.agreed_rounds;
      return std::nullopt;
    }
    finding.own_digests = lane.miner->stop().digests;
    lane = next_search_on(*lane.miner);
    return finding;
  }

  Team& team_;
  const Puzzle& puzzle_;
  const Prefix& prefix_;
  std::uint64_t step_hashes_;
  std::uint64_t round_hashes_;
  std::size_t depth_;
  std::uint64_t started_ = 0;
  std::vector<Lane> lanes_;
  std::vector<std::pair<Miner*, Finding>> retired_;
  std::deque<Step> steps_;  ///< Those whose vote has not been acted on, the oldest first.
  std::size_t voted_ = 0;   ///< How many of them this rank has voted on.
  Stopwatch unbooked_;
};

}  // namespace

void find_first_hits(Team& team, std::span<const std::unique_ptr<Miner>> miners,
                     const Puzzle& puzzle, const Prefix& prefix, Pace pace,
                     const std::function<void(const Finding&)>& on_found,
                     const OnProgress& on_progress) {
  TeamSearch search(team, miners, puzzle, prefix, pace);
  while (search.advance()) {
    if (const std::optional<Finding> finding = search.settle()) {
      on_found(*finding);
    } else {
      on_progress(search.hashes_of_open_searches());
    }
  }
  std::ranges::for_each(search.last_findings(), on_found);
}

}  // namespace scalemark::pow
