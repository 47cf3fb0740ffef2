// Runs under MPI. Expectations never return early, since that would leave the other ranks waiting.

#include "harness/workloads/pow/team_search.hpp"

#include <deque>
#include <map>

#include "harness/cluster/mpi.hpp"
#include "kernels/common/mix.hpp"
#include "tests/support/support.hpp"

namespace scalemark::pow {
namespace {

Team* world = nullptr;

constexpr int gpu_depth = 4;
constexpr std::uint64_t step_hashes = 10;

/// A search has hits at this index and at every one after it.
std::uint64_t first_hit_of(std::uint64_t seed) { return random_at(7, seed) % 400; }

/// Hashes nothing. Like a GPU, it finishes its steps at a pace that differs between the ranks, may
/// report a later step's hit early, and counts every step that was queued.
class ScriptedMiner final : public Miner {
 public:
  std::uint64_t step_hashes(std::uint64_t /*needed*/) const override { return 0; }
  int depth() const override { return gpu_depth; }

  void start(const Prefix& /*prefix*/, std::uint64_t seed, Goal /*goal*/) override {
    ++open_searches;
    hit_ = first_hit_of(seed);
    best_ = no_index;
    digests_ = 0;
    steps_.clear();
  }

  void queue(Range indices) override {
    steps_.push_back(indices);
    digests_ += indices.size();
  }

  std::optional<std::uint64_t> poll() override {
    const std::uint64_t chance = random_at(world->rank(), polls_++);
    if (chance % (2 + 50 * world->rank()) != 0) {
      return std::nullopt;
    }
    for (const Range step : {steps_.front(), steps_[(chance >> 32) % steps_.size()]}) {
      best_ = std::min(best_, step.end > hit_ ? std::max(step.begin, hit_) : no_index);
    }
    steps_.pop_front();
    return best_;
  }

  Tally stop() override {
    --open_searches;
    return {.digests = digests_};
  }

  static inline int open_searches = 0;

 private:
  std::uint64_t hit_ = 0;
  std::uint64_t best_ = no_index;
  std::uint64_t digests_ = 0;
  std::uint64_t polls_ = 0;
  std::deque<Range> steps_;
};

/// Expects each answer once, and returns how many steps each search queued after that of its hit.
std::vector<std::uint64_t> steps_in_vain(const Puzzle& puzzle, std::size_t lanes) {
  std::vector<std::unique_ptr<Miner>> miners(lanes);
  std::ranges::generate(miners, [] { return std::make_unique<ScriptedMiner>(); });
  std::map<std::uint64_t, std::uint64_t> answers;
  std::vector<std::uint64_t> in_vain;
  const auto keep = [&](const Finding& found) {
    EXPECT_TRUE(answers.emplace(found.search, found.index).second);
    EXPECT_GT(found.seconds, 0);
    in_vain.push_back(found.own_digests / step_hashes - found.index / step_hashes / world->size() -
                      1);
  };

  find_first_hits(*world, miners, puzzle, Prefix(""), {step_hashes, gpu_depth}, keep,
                  [](std::uint64_t) {});

  EXPECT_EQ(ScriptedMiner::open_searches, 0);
  for (std::uint64_t search = 0; search < puzzle.searches; ++search) {
    EXPECT_EQ(answers[search], first_hit_of(puzzle.first_seed + search));
  }
  return in_vain;
}

TEST(PowTeamSearch, AnyNumberOfMinersFindsEachFirstHitAndStaysWithinItsDepth) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Puzzle puzzle{
        .difficulty = 10, .first_seed = 100 * seed, .searches = 1 + random_at(1, seed) % 9};
    EXPECT_LT(std::ranges::max(steps_in_vain(puzzle, 1 + seed % gpu_depth)), gpu_depth) << seed;
  }
}

TEST(PowTeamSearch, QueuesNoStepInVainWhileEveryMinerHasASearch) {
  const std::vector<std::uint64_t> in_vain =
      steps_in_vain({.difficulty = 10, .searches = 16}, gpu_depth);

  EXPECT_EQ(std::count(in_vain.begin(), in_vain.end() - (gpu_depth - 1), 0), 16 - (gpu_depth - 1));
}

}  // namespace
}  // namespace scalemark::pow

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const scalemark::MpiSession mpi;
  scalemark::Team world(scalemark::Communicator::world());
  scalemark::pow::world = &world;
  return RUN_ALL_TESTS();
}
