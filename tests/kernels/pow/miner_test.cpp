#include "kernels/pow/miner.hpp"

#include <openssl/sha.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "kernels/common/mix.hpp"
#include "kernels/pow/reference.hpp"
#include "kernels/pow/sweep.hpp"
#include "tests/support/support.hpp"

namespace scalemark::pow {
namespace {

struct Vector {
  std::string prefix;
  std::uint64_t seed;
  int difficulty;
  std::uint64_t index;
  std::string suffix;
};

std::vector<Vector> vectors_up_to(int difficulty) {
  const auto file =
      nlohmann::json::parse(std::ifstream(test::source_path("tests/vectors/pow.json")));
  std::vector<Vector> vectors;
  for (const auto& entry : file.at("cases")) {
    if (entry.at("difficulty") <= difficulty) {
      vectors.push_back({entry.at("prefix"), entry.at("seed"), entry.at("difficulty"),
                         entry.at("index"), entry.at("suffix")});
    }
  }
  EXPECT_FALSE(vectors.empty());
  return vectors;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t index = 0; index < count; ++index) {
    bytes[index] = static_cast<char>(random_at(count, index));
  }
  return bytes;
}

Digest openssl_digest(std::string message, const Suffix& suffix) {
  message.append(suffix.data(), suffix.size());
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(message.data()), message.size(), digest.data());
  return digest;
}

TEST(PowRules, DigestsAreOpenSslsAtEveryLength) {
  for (std::size_t length = 0; length < 200; ++length) {
    const std::string bytes = random_bytes(length);
    const Suffix suffix = suffix_of(length, mix64(length));
    EXPECT_EQ(Prefix(bytes).digest_with(suffix), openssl_digest(bytes, suffix)) << length;
  }
}

TEST(PowRules, TargetsReachFromOneBitToSixtyFour) {
  EXPECT_EQ(target_of(1), 0x7fff'ffff'ffff'ffffU);
  EXPECT_EQ(target_of(33), 0x7fff'ffffU);
  EXPECT_EQ(target_of(64), 0U);
}

TEST(PowReference, FindsTheVectors) {
  for (const Vector& vector : vectors_up_to(16)) {
    const Prefix prefix(vector.prefix);
    const Suffix suffix = suffix_of(vector.seed, vector.index);
    EXPECT_EQ(reference::first_hit(prefix, vector.seed, vector.difficulty, {0, vector.index + 99}),
              vector.index);
    EXPECT_EQ(std::string(suffix.data(), suffix.size()), vector.suffix);
  }
}

TEST(PowScoreboard, KeepsEqualHeadsAndTheLatestOfManyRecords) {
  const Goal goal = Goal::smallest_digest();
  Scoreboard board;
  for (std::uint64_t index = 0; index < 1000; ++index) {
    board.offer(goal, index, 5000 - index);
  }
  board.offer(goal, 1000, 4001);
  board.offer(goal, 1001, 4002);

  const auto contenders = board.tally().contenders;
  EXPECT_EQ(std::ranges::count(contenders, 999), 1);
  EXPECT_EQ(std::ranges::count(contenders, 1000), 1);
  EXPECT_EQ(std::ranges::count(contenders, 1001), 0);
}

TEST(PowCpu, ThreadsShareTheStepsWithoutLosingOrRepeatingACandidate) {
  const Prefix prefix("Hello, world!");
  const auto miner = make_cpu_miner(3, detect_cpu_features());
  constexpr std::uint64_t first_of_twenty_bits = 294'202;

  miner->start(prefix, 0, Goal::first_hit(20));
  EXPECT_EQ(sweep(*miner, {0, 400'000}), first_of_twenty_bits);
  EXPECT_LT(miner->stop().digests, first_of_twenty_bits + miner->step_hashes(400'000));

  miner->start(prefix, 0, Goal::smallest_digest());
  sweep(*miner, {0, first_of_twenty_bits + 1});
  const Tally tally = miner->stop();
  EXPECT_EQ(std::ranges::count(tally.contenders, first_of_twenty_bits), 1);
  EXPECT_EQ(tally.digests, first_of_twenty_bits + 1);
}

/// The parameter names the miner.
class MinerTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string& name = GetParam();
    if (name.starts_with("Cuda")) {
      SCALEMARK_SKIP_WITHOUT_GPU();
#ifdef SCALEMARK_WITH_CUDA
      device_ = make_cuda_device(0);
      miner_ = name == "Cuda"           ? make_cuda_miner(*device_)
               : name == "CudaIntegers" ? make_cuda_integer_miner(*device_)
                                        : make_cuda_baseline(*device_);
#endif
      return;
    }
    const CpuFeatures present = detect_cpu_features();
    const CpuFeatures wanted{
        .avx2 = name == "Avx2", .avx512 = name == "Avx512", .sha = name == "Sha"};
    if (wanted.avx2 > present.avx2 || wanted.avx512 > present.avx512 || wanted.sha > present.sha) {
      GTEST_SKIP() << "this processor lacks " << name;
    }
    miner_ = name == "CpuBaseline" ? make_cpu_baseline(2) : make_cpu_miner(1, wanted);
  }

  Miner& miner() { return *miner_; }

  std::uint64_t first_hit(const Prefix& prefix, std::uint64_t seed, Goal goal, Range indices) {
    miner_->start(prefix, seed, goal);
    const std::uint64_t best = sweep(*miner_, indices);
    miner_->stop();
    return best;
  }

  /// Expects that exactly `indices` are hashed, and that `index` is found to be the smallest.
  void expect_smallest(const Prefix& prefix, std::uint64_t seed, Range indices,
                       std::uint64_t index) {
    miner_->start(prefix, seed, Goal::smallest_digest());
    const std::uint64_t head = sweep(*miner_, indices);
    const Tally tally = miner_->stop();
    EXPECT_EQ(head, head_of(prefix.digest_with(miner_->suffix(seed, index))));
    EXPECT_EQ(std::ranges::count(tally.contenders, index), 1);
    EXPECT_EQ(tally.digests, indices.size());
  }

 private:
  std::unique_ptr<Device> device_;
  std::unique_ptr<Miner> miner_;
};

using PowTuned = MinerTest;

TEST_P(PowTuned, FindsTheVectors) {
  const bool all = GetParam() == "Cuda" && test::long_tests_wanted();
  for (const Vector& vector : vectors_up_to(all ? 64 : 20)) {
    const Range indices{0, vector.index + 10'000};
    EXPECT_EQ(
        first_hit(Prefix(vector.prefix), vector.seed, Goal::first_hit(vector.difficulty), indices),
        vector.index)
        << vector.prefix;
  }
}

// Far from zero all twelve digits are in use, and each range crosses a carry through many of them.
TEST_P(PowTuned, AgreesWithTheReferenceAtEveryPrefixLength) {
  for (std::size_t length = 0; length < 130; ++length) {
    SCOPED_TRACE(length);
    const std::string bytes = random_bytes(length);
    const Prefix prefix(bytes);
    const std::uint64_t seed = random_at(1, length) % seed_count;
    const std::uint64_t carry = (1 + random_at(2, length) % 40'000) * seed_count;
    const std::uint64_t begin = carry - radix * (random_at(3, length) % 20);
    const Range indices{begin, begin + 1 + random_at(4, length) % 2500};
    const int difficulty = 1 + static_cast<int>(length % 12);

    expect_smallest(prefix, seed, indices, reference::smallest_digest(prefix, seed, indices));
    EXPECT_EQ(first_hit(prefix, seed, Goal::first_hit(difficulty), indices),
              reference::first_hit(prefix, seed, difficulty, indices));
  }
}

TEST_P(PowTuned, JudgesAHitByBothWordsOfItsHead) {
  for (const std::size_t length : {std::size_t{13}, std::size_t{40}, max_prefix_bytes}) {
    const std::string bytes = random_bytes(length);
    const Prefix prefix(bytes);
    const Range indices{0, 3000};
    const std::uint64_t index = reference::smallest_digest(prefix, 7, indices);
    const std::uint64_t head = head_of(openssl_digest(bytes, suffix_of(7, index)));

    EXPECT_EQ(first_hit(prefix, 7, {.target = head}, indices), index);
    EXPECT_EQ(first_hit(prefix, 7, {.target = head - 1}, indices), no_index);
  }
}

TEST_P(PowTuned, LeavesNothingOfAbandonedStepsToTheNextSearch) {
  const Prefix prefix("abandoned");
  const std::uint64_t step = miner().step_hashes(1);
  miner().start(prefix, 0, Goal::first_hit(1));
  for (int queued = 0; queued < miner().depth(); ++queued) {
    miner().queue({queued * step, (queued + 1) * step});
  }
  miner().stop();

  expect_smallest(prefix, 1, {0, 500}, reference::smallest_digest(prefix, 1, {0, 500}));
}

TEST_P(PowTuned, KeepsTheResultsOfAllStepsOfATeamsPace) {
  const Prefix prefix("team");
  const Pace pace = miner().team_pace(1);
  miner().start(prefix, 0, Goal::smallest_digest());
  for (std::uint64_t step = 0; step < static_cast<std::uint64_t>(pace.depth); ++step) {
    miner().queue({step * pace.step_hashes, (step + 1) * pace.step_hashes});
  }
  std::optional<std::uint64_t> head;
  for (int done = 0; done < pace.depth; done += head ? 1 : 0) {
    head = miner().poll();
  }

  const Range indices{0, pace.depth * pace.step_hashes};
  EXPECT_EQ(
      head,
      head_of(prefix.digest_with(suffix_of(0, reference::smallest_digest(prefix, 0, indices)))));
  EXPECT_EQ(miner().stop().digests, indices.size());
}

TEST_P(PowTuned, KeepsItsSearchApartFromThatOfASibling) {
  const Prefix prefix("siblings");
  const Range indices{0, 40 * radix};
  const auto sibling = miner().make_sibling();
  sibling->start(prefix, 1, Goal::first_hit(1));
  miner().start(prefix, 0, Goal::smallest_digest());
  sibling->queue(indices);
  miner().queue(indices);

  sibling->stop();
  sibling->start(prefix, 2, Goal::first_hit(8));
  const std::uint64_t hit = sweep(*sibling, indices);
  while (!miner().poll()) {
  }

  EXPECT_EQ(hit, reference::first_hit(prefix, 2, 8, indices));
  const Tally tally = miner().stop();
  EXPECT_EQ(tally.digests, indices.size());
  EXPECT_EQ(std::ranges::count(tally.contenders, reference::smallest_digest(prefix, 0, indices)),
            1);
}

using PowBaseline = MinerTest;

TEST_P(PowBaseline, FindsTheBestOfItsRandomSuffixes) {
  for (const std::size_t length : {0, 13, 35, 36, 44, 150}) {
    const std::string bytes = random_bytes(length);
    const Range indices{0, 1000};
    std::vector<Digest> digests;
    for (std::uint64_t index = indices.begin; index < indices.end; ++index) {
      digests.push_back(openssl_digest(bytes, miner().suffix(5, index)));
    }
    const auto hit =
        std::ranges::find_if(digests, [](const Digest& digest) { return digest[0] < 8; });

    EXPECT_EQ(first_hit(Prefix(bytes), 5, Goal::first_hit(5), indices), hit - digests.begin());
    expect_smallest(Prefix(bytes), 5, indices, std::ranges::min_element(digests) - digests.begin());
  }
}

std::string name_of(const testing::TestParamInfo<std::string>& info) { return info.param; }

INSTANTIATE_TEST_SUITE_P(, PowTuned,
                         testing::Values("Portable", "Avx2", "Sha", "Avx512", "Cuda",
                                         "CudaIntegers"),
                         name_of);
INSTANTIATE_TEST_SUITE_P(, PowBaseline, testing::Values("CpuBaseline", "CudaBaseline"), name_of);

}  // namespace
}  // namespace scalemark::pow
