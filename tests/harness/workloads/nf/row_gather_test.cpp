// Runs under MPI. Expectations never return early, since that would leave the other ranks waiting.

#include "harness/workloads/nf/row_gather.hpp"

#include <algorithm>
#include <set>

#include "harness/cluster/mpi.hpp"
#include "harness/workloads/nf/nf_workload.hpp"
#include "harness/workloads/nf/ring_count.hpp"
#include "kernels/nf/family.hpp"
#include "kernels/nf/kernel_list.hpp"
#include "kernels/nf/reference.hpp"
#include "tests/harness/support/solo_run.hpp"
#include "tests/support/support.hpp"

namespace scalemark::nf {
namespace {

Team* world = nullptr;

constexpr std::uint64_t block_rows = PieceCounter::block_rows;

/// A counter on the host that has memory of its own, as one on a GPU has. Its patches see the rows
/// as they were when their arc was packed.
class CopyingCounter final : public Counter, public PieceCounter {
 public:
  CopyingCounter(Device& device, const Task& task)
      : task_(task),
        real_(make_counter(device, task)),
        symbols_(std::size_t{task.rows} * task.columns),
        packed_(symbols_.size()) {}

  void load(const Symbol* symbols) override { real_->load(symbols); }
  void pack() override { real_->pack(); }
  void count(Share share, std::uint32_t* counts) override { real_->count(share, counts); }
  void match(const Band& band, std::uint32_t* counts) override { real_->match(band, counts); }

  PieceCounter* in_pieces() override { return this; }
  Symbol* symbols() override { return symbols_.data(); }

  void pack_arc(Range arc, std::uint64_t packed_blocks) override {
    EXPECT_LT(packed_blocks, arc.size());
    EXPECT_TRUE(packed_blocks == 0 || arc_ == (Range{arc.begin, arc.begin + packed_blocks}));
    arc_ = arc;
    for (std::uint64_t block = arc.begin + packed_blocks; block < arc.end; ++block) {
      const Range rows = rows_of(block % divide_up(task_.rows, block_rows));
      std::copy_n(&symbols_[rows.begin * task_.columns], rows.size() * task_.columns,
                  &packed_[rows.begin * task_.columns]);
    }
    load(packed_.data());
    pack();
  }

  void count_patches(const std::array<Patch, 2>& patches, std::uint32_t* counts) override {
    count_patch(patches[0], counts);
    count_patch(patches[1], counts);
  }

 private:
  void count_patch(const Patch& patch, std::uint32_t* counts) const {
    for (std::uint64_t index = 0; index < patch.size(); ++index) {
      const Range rows = rows_of(patch[index].row_block);
      const Range partners = rows_of(patch[index].partner_block);
      for (std::uint64_t row = rows.begin; row < rows.end; ++row) {
        for (std::uint64_t partner = std::max(row, partners.begin); partner < partners.end;
             ++partner) {
          const std::uint32_t passes = are_neighbours(row, partner) ? 1 : 0;
          counts[row] += passes;
          counts[partner] += partner != row ? passes : 0;
        }
      }
    }
  }

  Range rows_of(std::uint64_t block) const {
    return {block * block_rows, std::min<std::uint64_t>((block + 1) * block_rows, task_.rows)};
  }

  bool are_neighbours(std::uint64_t row, std::uint64_t partner) const {
    const Symbol* first = &packed_[row * task_.columns];
    const Symbol* second = &packed_[partner * task_.columns];
    std::uint32_t spare = task_.columns - task_.rule.required_matches(task_.columns);
    for (std::uint32_t column = 0; column < task_.columns; ++column) {
      if (first[column] != second[column] && spare-- == 0) {
        return false;
      }
    }
    return true;
  }

  Task task_;
  std::unique_ptr<Counter> real_;
  std::vector<Symbol> symbols_;
  std::vector<Symbol> packed_;
  Range arc_;
};

class RowGather : public testing::Test {
 protected:
  std::unique_ptr<Device> device_ = make_host_device(1);
  std::unique_ptr<Exchange> exchange_ = make_mpi_exchange(*world, *device_);
  Context context_{.team = *world,
                   .exchange = *exchange_,
                   .device = *device_,
                   .memory_bytes = std::uint64_t{1} << 30,
                   .show_status = [](const auto&) {},
                   .log = [](const std::string&) {}};
};

TEST(RingPlan, HoldsEveryTileOnceAndOnlyBlocksThatHaveArrived) {
  for (std::uint32_t parts = 1; parts <= 70; parts += 1 + parts / 20) {
    for (const std::uint64_t blocks : {1, 7, 64, 101}) {
      SCOPED_TRACE(testing::Message() << blocks << " blocks in " << parts << " parts");
      std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
      for (std::uint32_t part = 0; part < parts; ++part) {
        const Range own = share_of({0, blocks}, part, parts);
        std::vector<Leg> legs = legs_of(blocks, {part, parts});
        EXPECT_EQ(legs.size(), legs_of(blocks, {0, parts}).size());
        legs.insert(legs.begin(), {own, {Patch::among(own)}});
        Range held{own.begin, own.begin};
        const auto holds = [&](std::uint64_t block) {
          return (block + blocks - held.begin) % blocks < held.size();
        };
        for (const Leg& leg : legs) {
          EXPECT_EQ(std::exchange(held.end, leg.arc.end), leg.arc.begin);
          for (const Patch& patch : leg.patches) {
            for (std::uint64_t index = 0; index < patch.size(); ++index) {
              const auto [row, partner] = patch[index];
              EXPECT_TRUE(row <= partner && partner < blocks && holds(row) && holds(partner) &&
                          seen.emplace(row, partner).second);
            }
          }
        }
        EXPECT_LE(held.size(), std::min(blocks, (parts / 2 + 1) * divide_up(blocks, parts)));
      }
      EXPECT_EQ(seen.size(), blocks * (blocks + 1) / 2);
    }
  }
}

TEST(RingPlan, GivesTheRanksEqualWorkFromEqualShares) {
  for (const std::uint32_t parts : {2, 3, 8, 16, 33}) {
    const std::uint64_t blocks = std::uint64_t{10} * parts;
    for (std::uint32_t part = 0; part < parts; ++part) {
      std::uint64_t tiles = 0;
      for (const Leg& leg : legs_of(blocks, {part, parts})) {
        for (const Patch& patch : leg.patches) {
          tiles += patch.size();
        }
      }
      EXPECT_EQ(tiles, 100 * (parts - 1) / 2) << part << " of " << parts;
    }
  }
}

TEST_F(RowGather, TheRingCountsWhatTheReferenceCounts) {
  for (const std::uint32_t rows : {1, 600, 2900}) {
    const Task task{rows, 20};
    std::vector<Symbol> symbols(std::size_t{rows} * task.columns);
    generate_family({rows, task.columns}, symbols.data(), 1);
    const AlignmentView alignment{symbols.data(), rows, task.columns};
    CopyingCounter counter(*device_, task);
    RingCount ring(counter, alignment, context_);
    std::vector<std::uint32_t> counts(rows, 7);
    StageClock clock(*device_);

    ring.run(counts.data(), clock);

    exchange_->sum(counts.data(), rows);
    EXPECT_TRUE(counts == reference_counts(alignment, task.rule)) << rows;
  }
}

TEST_F(RowGather, ARunSendsOnlyTheRowsThatAreNeededAndHasTheAnswerOfOneRank) {
  constexpr std::uint64_t rows = 520;
  constexpr std::uint64_t columns = 8192;
  const auto workload = make_workload([](Device& device, const Task& task) {
    return std::make_unique<CopyingCounter>(device, task);
  });
  const Answer alone = test::solo_run(*workload, {{"rows", rows}, {"columns", columns}});
  for (const bool matrix : {false, true}) {
    const Fields given{{"rows", rows}, {"columns", columns}, {"matrix", matrix}};
    Problem problem{with_fallbacks(given, workload->info().parameters), "cpu", "tuned"};
    problem.ranks = world->size();
    const auto run = workload->prepare(problem, context_);
    run->reset();
    StageClock clock(*device_);

    world->set_clock(&clock);
    run->execute(clock);
    std::uint64_t sent = bytes_of(clock.stop(), Span::Kind::all_to_all);
    world->set_clock(nullptr);

    world->sum({&sent, 1});
    const Answer answer = run->answer();
    // On an even number of ranks, the ring sends half a share more or less, by how the blocks fall.
    if (matrix || world->size() % 2 == 1) {
      EXPECT_EQ(sent, (world->size() - 1) / (matrix ? 1 : 2) * rows * columns);
    }
    EXPECT_EQ(answer.fingerprint, alone.fingerprint);
    EXPECT_TRUE(answer.details.at("meff") == alone.details.at("meff"));
  }
}

}  // namespace
}  // namespace scalemark::nf

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const scalemark::MpiSession mpi;
  scalemark::Team world(scalemark::Communicator::world());
  scalemark::nf::world = &world;
  return RUN_ALL_TESTS();
}
