#include <algorithm>
#include <fstream>

#include "harness/workloads/precommit2/host_detour.hpp"
#include "harness/workloads/precommit2/precommit2_workload.hpp"
#include "harness/workloads/precommit2/sector_files.hpp"
#include "harness/workloads/precommit2/twin_builder.hpp"
#include "kernels/common/mix.hpp"
#include "tests/harness/support/solo_run.hpp"
#include "tests/support/support.hpp"

namespace scalemark::precommit2 {
namespace {

/// Gives each parent the sum of its children's first words, which is quick and still shows a node
/// that was lost, repeated or misplaced.
class SummingHasher : public Hasher {
 public:
  void hash(const Preimages& preimages, Node* digests) override {
    ++launches;
    largest_batch = std::max(largest_batch, preimages.count);
    std::fill_n(digests, preimages.count, Node{});
    for (std::uint64_t child = 0; child < preimages.count * tree_arity; ++child) {
      digests[child / tree_arity].words[0] += preimages.first[child].words[0];
    }
  }
  void encode(const Node*, const Node*, std::uint64_t, Node*) override { FAIL(); }
  void synthesise(std::uint64_t, int, Range, Node*) override { FAIL(); }

  std::uint64_t launches = 0;
  std::uint64_t largest_batch = 0;
};

/// Expects the sums over leaves that hold their index, doubled in tree_r_last, and looks as late as
/// it is allowed to.
class SumChecker : public RowSink {
 public:
  virtual ~SumChecker() = default;

  void accept(const RowPiece& piece, StageClock&) override { lent_.push_back(piece); }

  void release(const Node* buffer, StageClock&) override {
    std::erase_if(lent_, [&](const RowPiece& piece) {
      const bool leaves = buffer == nullptr || piece.data == buffer;
      const std::uint64_t width = leaves_below(piece.row);
      for (std::uint64_t at = 0; leaves && at < piece.nodes.size(); ++at) {
        const std::uint64_t sum =
            ((piece.nodes.begin + at) * width * width + width * (width - 1) / 2)
            << static_cast<int>(piece.tree);
        right_nodes += piece.data[at].words[0] == static_cast<std::uint32_t>(sum) ? 1 : 0;
      }
      return leaves;
    });
  }

  std::uint64_t right_nodes = 0;

 private:
  std::vector<RowPiece> lent_;
};

Partition random_partition(std::uint64_t seed, int most_height) {
  const auto draw = [&](int position, std::uint64_t most) {
    return 1 + random_at(seed, position) % most;
  };
  const Shape shape{11, std::array{1, 2, 8, 16}[draw(0, 4) - 1],
                    static_cast<int>(draw(1, most_height))};
  const Batches batches{draw(2, 1 << draw(3, 12)), draw(4, 1 << draw(5, 10))};
  return {shape, static_cast<int>(draw(6, 7)), batches};
}

/// Builds one rank's subtrees as a run does, and puts their roots into `crown`.
void build_subtrees(const Partition& partition, int rank, const TwinBuilder::Tools& tools,
                    const TwinBuilder& crown, StageClock& clock) {
  TwinBuilder branches(tools, partition.branches_of(rank));
  const Range leaves = partition.leaves_of(rank);
  for (const Tree tree : both_trees) {
    const int index = static_cast<int>(tree);
    TreeBuilder trunk({tree, tools.device, *tools.hashers[index], tools.sink, tools.batch_hashes},
                      partition.trunk_of(rank));
    for (std::uint64_t next = leaves.begin; next < leaves.end;) {
      const std::uint64_t count = std::min(partition.batches.columns, leaves.end - next);
      std::generate_n(trunk.append(count, clock), count,
                      [&] { return Node{{static_cast<std::uint32_t>(next++ << index)}}; });
    }
    std::copy_n(trunk.finish(clock), partition.nodes_of(rank, partition.twin_row()).size(),
                branches.lowest_row(tree));
    tools.sink.release(nullptr, clock);
  }
  const Node* const roots = branches.build(clock);
  const Range own = partition.nodes_of(rank, partition.split_row());
  std::copy_n(roots, own.size(), crown.lowest_row(Tree::c) + own.begin);
  std::copy_n(roots + own.size(), own.size(), crown.lowest_row(Tree::r_last) + own.begin);
  tools.sink.release(nullptr, clock);
}

TEST(Precommit2Trees, AnySplitAndAnyBatchesMakeEveryNodeOnce) {
  const auto device = make_host_device(1);
  StageClock clock(*device);
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Partition partition = random_partition(seed, 4);
    std::array<SummingHasher, 2> hashers;
    SumChecker checker;
    const TwinBuilder::Tools tools{
        *device, {hashers.data(), &hashers[seed % 2]}, checker, partition.batches.hashes};
    TwinBuilder crown(tools, partition.crown());
    for (int rank = 0; rank < partition.ranks; ++rank) {
      build_subtrees(partition, rank, tools, crown, clock);
    }
    crown.build(clock);
    checker.release(nullptr, clock);
    EXPECT_EQ(checker.right_nodes, 2 * partition.shape.trees * partition.shape.nodes_from(0))
        << seed;
    EXPECT_LE(std::max(hashers[0].largest_batch, hashers[1].largest_batch),
              partition.batches.hashes);
  }
}

TEST(Precommit2Trees, ShortRowsOfBothTreesTakeOneLaunchEach) {
  const auto device = make_host_device(1);
  StageClock clock(*device);
  const Partition partition{{11, 1, 4}, 1, {4096, 512}};
  SummingHasher hasher;
  SumChecker checker;
  const TwinBuilder::Tools tools{*device, {&hasher, &hasher}, checker, partition.batches.hashes};

  build_subtrees(partition, 0, tools, TwinBuilder(tools, partition.crown()), clock);

  EXPECT_EQ(hasher.launches, 2U + 3U);  // Row 1 of each tree, and rows 2 to 4 of both.
}

TEST(Precommit2Partition, SharesAreEvenAndAnyMemoryFromTheLeastOnIsKept) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Partition partition = random_partition(seed, 10);
    const std::uint64_t last_share = partition.leaves_of(partition.ranks - 1).size();
    EXPECT_LE(partition.leaves_of(0).size(),
              last_share + std::max<std::uint64_t>(1, last_share / 64));
    const std::uint64_t limit =
        partition.fitted_to(0).device_bytes() + random_at(seed, 9) % 500'000;
    EXPECT_LE(partition.fitted_to(limit).device_bytes(), limit) << seed;
  }
}

/// The CPU back end with one bit wrong in every result of one kind of call.
class FaultyHasher : public Hasher {
 public:
  static constexpr int encoding = 0;
  static constexpr int synthesis = 1;

  /// Or else the arity of the hashes that go wrong.
  explicit FaultyHasher(int fault) : fault_(fault) {}

  void hash(const Preimages& preimages, Node* digests) override {
    right_->hash(preimages, digests);
    spoil(preimages.arity, digests, preimages.count);
  }
  void encode(const Node* data, const Node* labels, std::uint64_t count, Node* replica) override {
    right_->encode(data, labels, count, replica);
    spoil(encoding, replica, count);
  }
  void synthesise(std::uint64_t seed, int layers, Range nodes, Node* inputs) override {
    right_->synthesise(seed, layers, nodes, inputs);
    spoil(synthesis, inputs + nodes.size(), nodes.size());
  }

 private:
  void spoil(int call, Node* nodes, std::uint64_t count) const {
    nodes[count - 1].words[3] ^= call == fault_ ? 1 : 0;
  }

  int fault_;
  std::unique_ptr<Hasher> right_ = make_cpu_hasher(1);
};

TEST(Precommit2Check, RefusesEachKindOfWrongAnswerAndLeavesNoFile) {
  const std::pair<int, const char*> faults[] = {{FaultyHasher::encoding, "row 0 of tree_r_last"},
                                                {FaultyHasher::synthesis, "row 0 of tree_c"},
                                                {11, "row 0 of tree_c"},
                                                {8, "row 1 of tree_c"},
                                                {2, "the commitments"}};
  for (const auto& [fault, finding] : faults) {
    const test::ScratchFolder folder;
    const auto workload = make_workload([kind = fault](const std::string&, Device&) {
      return std::make_unique<FaultyHasher>(kind);
    });
    const Fields given = {
        {"nodes", std::uint64_t{512}}, {"output", folder.path().string()}, {"keep", true}};
    EXPECT_TRUE(test::contains(
        test::message_of<WrongAnswer>([&] { test::solo_run(*workload, given); }), finding));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  }
}

TEST(Precommit2Detour, GivesTheSameAnswer) {
  const auto cpu = make_cpu_hasher(1);
  const auto detoured = make_workload(
      [&](const std::string&, Device& device) { return make_host_detour(device, *cpu); });
  const Fields given = {{"nodes", std::uint64_t{128}}};
  EXPECT_EQ(test::solo_run(*detoured, given).fingerprint,
            test::solo_run(*make_workload(), given).fingerprint);
}

TEST(Precommit2Workload, PlansTheMemoryThatItAllocates) {
  const auto workload = make_workload();
  for (const std::uint64_t memory : {std::uint64_t{1} << 30, std::uint64_t{800} << 10}) {
    const Fields given = {{"nodes", std::uint64_t{1024}}, {"memory", memory}};
    const Needs needs =
        workload->plan({with_fallbacks(given, workload->info().parameters), "cpu", "tuned"});
    EXPECT_EQ(needs.full_speed_device_bytes,
              test::solo_run(*workload, given).details.integer("memory_bytes"));
    EXPECT_LT(needs.device_bytes, needs.full_speed_device_bytes);
  }
}

TEST(Precommit2Workload, DemandsNoMultiplicationThatAKernelAvoids) {
  const Answer answer = test::solo_run(*make_workload(), {{"nodes", std::uint64_t{64}}});
  // 64 columns and two trees of 9 hashes, as in docs/ceilings.md.
  EXPECT_EQ(answer.demands.real("integer"), 64 * 79'744 + 18 * 66'304);
}

TEST(Precommit2Workload, KnowsItsInputsByTheirContent) {
  const test::ScratchFolder folder;
  const auto workload = make_workload();
  const Paths paths = input_paths(folder.path() / "unsealed", folder.path(), 2);
  const auto hashes_with = [&](const std::filesystem::path& path, const std::string& content) {
    std::ofstream(folder.path() / "new") << content;
    std::filesystem::rename(folder.path() / "new", path);
    return test::solo_run(*workload, {{"cache", folder.path().string()},
                                      {"unsealed", paths[0].string()},
                                      {"sink", std::string("discard")}})
        .input_hashes;
  };
  const std::string zeros(2048, '\0');
  std::ofstream(paths[1]) << zeros;
  std::ofstream(paths[2]) << zeros;

  const Fields plain = hashes_with(paths[0], zeros);
  const Fields with_trailer = hashes_with(paths[0], zeros + std::string(4, '\0'));
  const Fields edited = hashes_with(paths[2], zeros.substr(1) + '\1');

  EXPECT_EQ(plain.text("unsealed"),
            "e5a00aa9991ac8a5ee3109844d84a55583bd20572ad3ffcd42792f3c36b183ad");
  EXPECT_EQ(with_trailer, plain);
  EXPECT_EQ(edited.text("unsealed"), plain.text("unsealed"));
  EXPECT_NE(edited.text("cache"), plain.text("cache"));
}

TEST(Precommit2Workload, GrowsOnlyToSizesThatSectorsHave) {
  const auto workload = make_workload();
  const Fields given = {{"nodes", std::uint64_t{4096}}, {"trees", std::uint64_t{8}}};
  EXPECT_EQ(workload->grow(given, 2), (Fields{{"nodes", std::uint64_t{8192}}}));
  EXPECT_EQ(workload->grow(given, 8).integer("trees"), 8);
  EXPECT_THROW(workload->grow(given, 3), CaseSkipped);
  EXPECT_THROW(workload->grow(given, 4), CaseSkipped);
}

}  // namespace
}  // namespace scalemark::precommit2
