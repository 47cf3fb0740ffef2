#include "harness/rehearsal/replay.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "harness/common/errors.hpp"
#include "harness/common/numbers.hpp"
#include "harness/rehearsal/fair_shares.hpp"
#include "kernels/common/mix.hpp"

namespace scalemark {
namespace {

using Kind = Span::Kind;

/// Writes a timeline as a rehearsal records it, with a long pause for each operation.
class Recording {
 public:
  Recording& work(double seconds) { return add({.kind = Kind::work, .stage = "work"}, seconds); }

  Recording& start(Kind kind, std::uint64_t bytes, std::vector<Delivery> deliveries = {}) {
    timeline_.beside.push_back(
        {kind, "any", now_, now_ + 50, bytes, last_awaited_, std::move(deliveries)});
    return add({.kind = Kind::pause}, 100);
  }
  Recording& send(std::vector<Delivery> deliveries) {
    return start(Kind::all_to_all, 0, std::move(deliveries));
  }
  Recording& wait(std::size_t operation) {
    last_awaited_ = operation;
    return add({.kind = Kind::wait, .stage = "wait", .awaited = operation}, 1e-7);
  }

  const Timeline& timeline() const { return timeline_; }

 private:
  Recording& add(Span span, double seconds) {
    span.begin = now_;
    span.end = now_ += seconds;
    timeline_.main.push_back(std::move(span));
    return *this;
  }

  Timeline timeline_;
  std::optional<std::size_t> last_awaited_;
  double now_ = 0;
};

/// 100 bytes per second within a node and 10 between nodes.
Machine machine_of(int ranks_per_node, int ports) {
  return {.ranks_per_node = ranks_per_node,
          .ports_per_node = ports,
          .within_node = Link{{100, 0.5}, {200, 0.25}},
          .between_nodes = Link{{10, 1}, {20, 2}}};
}

std::vector<Timeline> replayed(const std::vector<Recording>& ranks,
                               const Machine& machine = machine_of(8, 8), double cost = 0) {
  std::vector<Timeline> recorded(ranks.size());
  std::ranges::transform(ranks, recorded.begin(), &Recording::timeline);
  const int count = static_cast<int>(ranks.size());
  return replay(recorded, {machine, places_in(machine, count, count, Placement::packed), cost});
}

void expect_ends(const std::vector<Timeline>& timelines, const std::vector<double>& ends) {
  for (std::size_t rank = 0; rank < ends.size(); ++rank) {
    EXPECT_NEAR(timelines[rank].main.back().end, ends[rank], 1e-9) << "rank " << rank;
  }
}

TEST(Replay, ATransferStartsWhenBothRanksAreReady) {
  const auto timelines = replayed({Recording().work(1).send({{1, 200}}).wait(0).work(1),
                                   Recording().work(4).send({{0, 100}}).wait(0).work(2)});

  expect_ends(timelines, {4 + 0.5 + 2 + 1, 4 + 0.5 + 2 + 2});
  EXPECT_EQ(std::ranges::count(timelines[0].main, Kind::pause, &Span::kind), 0);
}

TEST(Replay, WorkHidesATransferButLosesWhatThatCosts) {
  const std::vector ranks = {Recording().send({{1, 200}}).work(10).wait(0),
                             Recording().send({{0, 200}}).work(10).wait(0)};

  expect_ends(replayed(ranks), {10, 10});
  expect_ends(replayed(ranks, machine_of(8, 8), 0.002), {10.4, 10.4});
}

TEST(Replay, ATransferMayBecomeReadyInTheMiddleOfQueuedWork) {
  std::vector<Timeline> recorded = {Recording().work(4).send({{1, 300}}).wait(0).timeline(),
                                    Recording().work(4).send({{0, 300}}).wait(0).timeline()};
  recorded[0].beside[0].begin = recorded[1].beside[0].begin = 1;

  expect_ends(replay(recorded, {machine_of(2, 2), {{0, 0}, {0, 1}}}), {4.5, 4.5});
}

TEST(Replay, SendersShareTheReceiversPort) {
  expect_ends(replayed({Recording().send({}).wait(0), Recording().send({{0, 100}}).wait(0),
                        Recording().send({{0, 300}}).wait(0)}),
              {4.5, 2.5, 4.5});
}

TEST(Replay, RanksShareTheirNodesPorts) {
  const std::vector ranks = {Recording().send({{2, 100}}).wait(0),
                             Recording().send({{3, 100}}).wait(0), Recording().send({}).wait(0),
                             Recording().send({}).wait(0)};

  expect_ends(replayed(ranks, machine_of(2, 2)), {11, 11, 11, 11});
  expect_ends(replayed(ranks, machine_of(2, 1)), {21, 21, 21, 21});
}

TEST(Replay, TransfersFollowEachOtherAndCollectivesPassThem) {
  const auto rank = [](int peer) {
    return Recording().send({{peer, 100}}).send({{peer, 100}}).start(Kind::collective, 0).wait(2);
  };

  const auto timelines = replayed({rank(1).wait(1), rank(0).wait(1)});

  EXPECT_NEAR(timelines[0].beside[2].end, 0.25, 1e-9);
  expect_ends(timelines, {3, 3});
}

TEST(Replay, ASumStartsWithTheLastRankAndRunsAtTheBusBandwidth) {
  const auto rank = [](double work) {
    return Recording().work(work).start(Kind::all_reduce, 400).wait(0);
  };
  const std::vector ranks = {rank(1), rank(2), rank(3), rank(1)};

  expect_ends(replayed(ranks), std::vector(4, 3 + 0.25 + 600.0 / 200));
  expect_ends(replayed(ranks, machine_of(2, 2)), std::vector(4, 3 + 2 + 600.0 / 20));
}

TEST(Replay, ASmallCollectiveHasItsOwnLatencyIfTheMachineGivesOne) {
  const std::vector ranks(
      2, Recording().start(Kind::collective, 0).wait(0).start(Kind::all_reduce, 0).wait(1));
  Machine machine = machine_of(2, 2);

  expect_ends(replayed(ranks, machine), {0.5, 0.5});
  machine.within_node = Link{{100, 0.5}, {200, 0.25}, 0.01};
  expect_ends(replayed(ranks, machine), {0.26, 0.26});
}

TEST(Replay, RefusesRanksThatDisagree) {
  EXPECT_THROW(
      replayed({Recording().send({}).wait(0), Recording().start(Kind::all_reduce, 4).wait(0)}),
      std::logic_error);
}

TEST(FairShares, EveryFlowIsTheFastestAtSomeFullPort) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    std::vector<double> capacities(8);
    std::vector<Route> routes(1 + seed % 20);
    std::uint64_t draws = 0;
    const auto draw = [&](int below) { return static_cast<int>(random_at(seed, draws++) % below); };
    std::ranges::generate(capacities, [&] { return 1 + draw(100); });
    std::ranges::generate(routes, [&] { return Route{draw(4), 4 + draw(4)}; });

    const std::vector<double> rates = fair_shares(routes, capacities);

    std::vector<double> used(8);
    std::vector<double> fastest(8);
    for (std::size_t flow = 0; flow < routes.size(); ++flow) {
      for (const int port : routes[flow]) {
        used[port] += rates[flow];
        fastest[port] = std::max(fastest[port], rates[flow]);
        EXPECT_LE(used[port], capacities[port] + 1e-9);
      }
    }
    for (std::size_t flow = 0; flow < routes.size(); ++flow) {
      EXPECT_TRUE(std::ranges::any_of(routes[flow],
                                      [&](int port) {
                                        return used[port] > capacities[port] - 1e-9 &&
                                               rates[flow] > fastest[port] - 1e-9;
                                      }))
          << "seed " << seed;
    }
  }
}

TEST(Machine, ASmallerCaseIsPackedOrSpreadOverTheJobsNodes) {
  const auto nodes = [](Placement placement) {
    std::map<int, int> ranks;
    for (const Place& place : places_in(machine_of(8, 8), 16, 4, placement)) {
      ++ranks[place.node];
    }
    return ranks;
  };

  EXPECT_EQ(nodes(Placement::packed), (std::map<int, int>{{0, 4}}));
  EXPECT_EQ(nodes(Placement::spread), (std::map<int, int>{{0, 2}, {1, 2}}));
}

TEST(Machine, ARateIsInBytesOrBitsButNeverGuessed) {
  for (const char* text : {"50 GB/s", "50GB/s", "400 Gb/s", "400 Gbit/s", "400Gbps", "5e10 B/s"}) {
    EXPECT_EQ(parse_rate(text), 50e9) << text;
  }
  EXPECT_EQ(parse_rate("1 GiB/s"), 1 << 30);
  for (const char* text : {"50", "50 GB", "50 gb/s", "50 gbps", "0 GB/s", "-1 GB/s", "B/s", ""}) {
    EXPECT_THROW(parse_rate(text), InputError) << text;
  }
}

TEST(Timeline, OfManyRanksKeepsItsLongestSpansAndAllTheirBytes) {
  constexpr int ranks = 4096;
  std::vector<Delivery> deliveries;
  for (int peer = 1; peer < ranks; ++peer) {
    deliveries.push_back({peer, 3});
  }
  Recording recording;
  for (std::size_t round = 0; round < 40; ++round) {
    recording.work(round == 7 ? 1000 : 1).send(deliveries).wait(round);
  }
  Timeline whole = recording.timeline();
  whole.beside[30].end += 1000;
  whole.main[3 * 30 + 2].end += 1000;

  const Timeline kept = abridged(whole, ranks);

  EXPECT_EQ(kept.main.size() + kept.beside.size(), 32);
  EXPECT_EQ(kept.omitted, 160 - 32);
  EXPECT_EQ(std::ranges::count(kept.main, Kind::work, &Span::kind), 1);
  ASSERT_EQ(kept.beside.size(), 1);
  EXPECT_EQ(std::ranges::find(kept.main, Kind::wait, &Span::kind)->awaited, 0);
  ASSERT_EQ(kept.beside[0].deliveries.size(), 32);
  EXPECT_EQ(kept.beside[0].deliveries[0].bytes, 3 * 127);
  EXPECT_EQ(kept.beside[0].deliveries[31].bytes, 3 * 128);
  EXPECT_EQ(abridged(Recording().send({{1, 5}, {2, 6}}).timeline(), 3).beside[0].deliveries.size(),
            2);
}

}  // namespace
}  // namespace scalemark
