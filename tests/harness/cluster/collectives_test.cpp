// Runs under MPI. Expectations never return early, since that would leave the other ranks waiting.

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

#include "harness/cluster/job.hpp"
#include "harness/cluster/mpi.hpp"
#include "harness/cluster/turns.hpp"
#include "harness/common/errors.hpp"
#include "harness/common/stage_clock.hpp"
#include "kernels/common/mix.hpp"
#include "kernels/common/range.hpp"
#include "tests/support/support.hpp"

namespace scalemark {
namespace {

using test::message_of;
using Numbers = std::vector<std::uint64_t>;

Job* job = nullptr;
Team& world() { return job->world(); }
bool is_last_rank() { return world().rank() == world().size() - 1; }

TEST(Team, CollectivesGiveEveryRankItsPart) {
  Team& team = world();
  const std::uint64_t rank = team.rank();
  const std::uint64_t size = team.size();
  Numbers ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  Numbers sums = {1, rank};
  std::string text = team.is_leader() ? std::string("a\0b", 3) : "other";

  team.sum(sums);
  team.broadcast(text);
  const auto gathered = team.gather(std::string(rank, 'x'));

  EXPECT_EQ(team.min(10 - rank), 11 - size);
  EXPECT_EQ(sums, (Numbers{size, size * (size - 1) / 2}));
  EXPECT_EQ(text, std::string("a\0b", 3));
  EXPECT_EQ(team.all_gather(rank), ranks);
  EXPECT_EQ(gathered.size(), team.is_leader() ? size : 0);
  EXPECT_TRUE(!team.is_leader() || gathered.back() == std::string(size - 1, 'x'));
}

TEST(Team, OneRanksExceptionReachesThoseInAnyCollective) {
  Team& team = world();
  std::string bytes;
  const std::vector<std::function<void()>> collectives = {
      [] {},
      [&] { team.broadcast(bytes); },
      [&] { team.gather(bytes); },
      [&] { team.all_gather(1); },
      [&] { team.wait(team.start_min(1).done); },
      [&] { team.wait(Event(std::make_shared<HostSignal>())); }};
  for (const auto& collective : collectives) {
    const std::string message = message_of<TeamFailure>([&] {
      team.together([&] {
        if (is_last_rank()) {
          throw std::runtime_error("it broke");
        }
        collective();
      });
    });

    EXPECT_EQ(message,
              "rank " + std::to_string(team.size() - 1) + " on " + host_name() + ": it broke");
    EXPECT_EQ(team.min(team.rank() + 5), 5U);
  }
}

TEST(Team, AFailureWithAMinimumOpenLeavesTheTeamUsable) {
  Team& team = world();
  const std::string message = message_of<TeamFailure>([&] {
    team.together([&] {
      for (int round = 0; round < 10; ++round) {
        const PendingMinimum vote = team.start_min(round);
        if (is_last_rank() && round == 3) {
          throw InputError("bad input");
        }
        team.wait(vote.done);
      }
    });
  });

  EXPECT_EQ(message, "bad input");
  EXPECT_EQ(team.min(7), 7U);
}

TEST(Team, AFailureDoesNotReachRanksThatHaveYetToBegin) {
  Team& team = world();
  if (!is_last_rank()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_NO_THROW(team.watch());
  }

  EXPECT_EQ(message_of<TeamFailure>([&] {
              team.together([&] {
                if (is_last_rank()) {
                  throw InputError("too early");
                }
              });
            }),
            "too early");
}

/// Every pair of ranks trades several pieces of seeded lengths, some of them empty.
void expect_all_to_all_works(Exchange& exchange, Device& device) {
  constexpr std::size_t most_bytes = 3000;
  constexpr int pieces = 3;
  const int rank = world().rank();
  const std::size_t total = most_bytes * pieces * world().size();
  const auto name = [](int from, int to, int piece) { return (from * 100 + to) * 100 + piece; };
  const auto length = [](int id) { return id % 5 == 1 ? 0 : random_at(1, id) % most_bytes; };
  std::vector<char> sent(total);
  std::vector<char> expected(total);
  const Buffer from = device.allocate(total);
  const Buffer to = device.allocate(total);
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  for (int place = 0; place < pieces * world().size(); ++place) {
    const int peer = place % world().size();
    const int out = name(rank, peer, place / world().size());
    const int in = name(peer, rank, place / world().size());
    const std::size_t offset = place * most_bytes;
    for (std::size_t byte = 0; byte < most_bytes; ++byte) {
      sent[offset + byte] = static_cast<char>(random_at(out, byte));
      expected[offset + byte] = static_cast<char>(byte < length(in) ? random_at(in, byte) : 0x55);
    }
    sends.push_back({peer, from.as<char>() + offset, length(out)});
    receives.push_back({peer, to.as<char>() + offset, length(in)});
  }
  device.copy(from.data(), sent.data(), total);
  device.fill(to.data(), 0x55, total);

  exchange.all_to_all(sends, receives);

  device.copy(sent.data(), to.data(), total);
  EXPECT_TRUE(sent == expected);
}

void expect_sum_works(Exchange& exchange, Device& device) {
  std::vector<std::uint32_t> values(1001);
  std::vector<std::uint32_t> expected(values.size());
  for (std::size_t place = 0; place < values.size(); ++place) {
    values[place] = static_cast<std::uint32_t>(random_at(world().rank(), place));
    for (int rank = 0; rank < world().size(); ++rank) {
      expected[place] += static_cast<std::uint32_t>(random_at(rank, place));
    }
  }
  const Buffer buffer = device.allocate(values.size() * sizeof values[0]);
  device.copy(buffer.data(), values.data(), buffer.bytes());

  exchange.sum(buffer.as<std::uint32_t>(), values.size());

  device.copy(values.data(), buffer.data(), buffer.bytes());
  EXPECT_EQ(values, expected);
}

/// The transfer is started before its data exists, and the caller goes on meanwhile.
void expect_all_gather_runs_beside(Exchange& exchange, Device& device) {
  constexpr std::size_t bytes = 10'007;
  std::vector<Range> shares;
  std::vector<char> expected;
  for (int rank = 0; rank < world().size(); ++rank) {
    expected.resize(shares.emplace_back(share_of({0, bytes}, rank, world().size())).end,
                    static_cast<char>(rank + 1));
  }
  const Buffer buffer = device.allocate(bytes);
  const auto is_filled = std::make_shared<HostSignal>();
  const auto fill = [&] {
    device.fill(buffer.data(), world().rank() + 1, bytes);
    device.queue().drain();
    is_filled->pass();
  };
  if (world().size() == 1) {
    fill();  // A lone rank's exchange does its work within the call.
  }

  const Event gathered = exchange.start_all_gather(buffer.data(), shares, Event(is_filled));
  if (world().size() > 1) {
    world().barrier();
    EXPECT_FALSE(gathered.has_passed());
    fill();
  }
  world().wait(gathered);

  std::vector<char> arrived(bytes);
  device.copy(arrived.data(), buffer.data(), bytes);
  EXPECT_TRUE(arrived == expected);
}

/// One piece, from the first rank to the last, that is longer than an int can count.
void expect_over_two_gibibytes_work(Exchange& exchange, Device& device) {
  constexpr std::size_t bytes = (std::size_t{2} << 30) + (std::size_t{33} << 20) + 5;
  constexpr int stripes = 251;
  const bool takes_part = world().is_leader() || is_last_rank();
  const Buffer buffer = device.allocate(takes_part ? bytes : 1);
  for (int stripe = 0; world().is_leader() && stripe < stripes; ++stripe) {
    const Range part = share_of({0, bytes}, stripe, stripes);
    device.fill(buffer.as<char>() + part.begin, 1 + stripe, part.size());
  }
  const std::vector<Transfer> sends(world().is_leader(),
                                    {world().size() - 1, buffer.data(), bytes});
  const std::vector<Transfer> receives(is_last_rank(), {0, buffer.data(), bytes});

  exchange.all_to_all(sends, receives);

  for (int stripe = 0; is_last_rank() && stripe < stripes; ++stripe) {
    const Range part = share_of({0, bytes}, stripe, stripes);
    for (const std::uint64_t offset : {part.begin, part.end - 1}) {
      std::uint8_t byte = 0;
      device.copy(&byte, buffer.as<char>() + offset, 1);
      EXPECT_EQ(byte, 1 + stripe);
    }
  }
}

void expect_exchange_works(const std::function<std::unique_ptr<Exchange>(std::size_t)>& make,
                           Device& device) {
  const auto in_tiny_chunks = make(256);
  expect_all_to_all_works(*in_tiny_chunks, device);
  expect_sum_works(*in_tiny_chunks, device);
  expect_all_gather_runs_beside(*in_tiny_chunks, device);
  if (world().size() == 2) {
    expect_over_two_gibibytes_work(*make(std::size_t{32} << 20), device);
  }
}

/// A seeded rank throws at a seeded point of a seeded program, with transfers and votes under way.
void expect_failures_leave_all_usable(const std::function<std::unique_ptr<Exchange>()>& make,
                                      Device& device, int trials) {
  Team& team = world();
  constexpr int steps = 8;
  constexpr std::size_t bytes = 300'000;
  const Buffer summed = device.allocate(bytes);
  const Buffer gathered = device.allocate(bytes);
  std::vector<Range> shares(team.size());
  for (int rank = 0; rank < team.size(); ++rank) {
    shares[rank] = share_of({0, bytes}, rank, team.size());
  }
  for (int seed = 0; seed < trials; ++seed) {
    auto exchange = make();
    std::string text(bytes, 'x');
    Event latest;
    const std::vector<std::function<void()>> calls = {
        [&] { latest = exchange->start_all_gather(gathered.data(), shares, {}); },
        [&] { latest = exchange->start_sum(summed.as<std::uint32_t>(), bytes / 4, {}); },
        [&] { team.wait(latest); },
        [&] { team.start_min(1); },
        [&] { team.broadcast(text); },
        [&] { team.gather(text); }};
    const bool is_culprit = static_cast<int>(random_at(seed, steps) % team.size()) == team.rank();
    const std::string message = message_of<TeamFailure>([&] {
      team.together([&] {
        for (std::uint64_t step = 0; step < steps; ++step) {
          calls[random_at(seed, step) % calls.size()]();
          if (is_culprit && step == random_at(seed, steps + 1) % steps) {
            throw InputError("seed " + std::to_string(seed));
          }
        }
      });
    });

    EXPECT_EQ(message, "seed " + std::to_string(seed));
    exchange.reset();
    exchange = make();
    expect_all_to_all_works(*exchange, device);
    expect_sum_works(*exchange, device);
    EXPECT_EQ(team.all_gather(team.rank()).back(), team.size() - 1);
  }
}

TEST(MpiExchange, OutlivesAThrowAtAnyPoint) {
  const auto device = make_host_device(1);
  expect_failures_leave_all_usable([&] { return make_mpi_exchange(world(), *device, 1 << 16); },
                                   *device, 30);
}

TEST(MpiExchange, ATransferOfTheWrongLengthFailsOnAllRanks) {
  const auto device = make_host_device(1);
  const auto exchange = make_mpi_exchange(world(), *device);
  for (const std::size_t expected_bytes : {50, 200}) {
    std::vector<char> bytes(300);
    const std::vector<Transfer> sends(world().is_leader(), {world().size() - 1, &bytes[200], 100});
    const std::vector<Transfer> receives(is_last_rank(), {0, bytes.data(), expected_bytes});

    const std::string message = message_of<TeamFailure>(
        [&] { world().together([&] { exchange->all_to_all(sends, receives); }); });

    EXPECT_TRUE(test::contains(message, "differ in length"));
    expect_all_to_all_works(*exchange, *device);
  }
}

TEST(Turns, StopForAVoteOnlyUntilItsResultIsKnown) {
  Team& team = world();
  if (team.size() == 1) {
    GTEST_SKIP() << "a lone rank takes no turns";
  }
  const auto device = make_host_device(1);
  Turns turns(team, *device);
  for (const auto& [votes, pauses] : {std::pair{3, 3}, {3, 0}, {5, 2}}) {
    turns.rewind_votes();
    turns.take();
    StageClock clock(*device);
    team.set_clock(&clock);
    for (int vote = 0; vote < votes; ++vote) {
      const PendingMinimum least = team.start_min(10 * vote + team.size() - team.rank());
      team.wait(least.done);
      EXPECT_EQ(*least.value, 10 * vote + 1);
    }
    const Timeline timeline = clock.stop();
    team.set_clock(nullptr);
    turns.hand_on();

    EXPECT_EQ(std::ranges::count(timeline.main, Span::Kind::pause, &Span::kind), pauses);
    EXPECT_EQ(std::ranges::count(timeline.main, Span::Kind::wait, &Span::kind), votes);
    EXPECT_EQ(std::ranges::count(timeline.beside, Span::Kind::collective, &Span::kind), votes);
  }
}

std::unique_ptr<Device> own_gpu() {
  return make_cuda_device(*job->bindings("cuda")[world().rank()].gpu);
}

TEST(MpiExchange, MovesHostBuffers) {
  const auto device = make_host_device(1);
  expect_exchange_works([&](auto chunk) { return make_mpi_exchange(world(), *device, chunk); },
                        *device);
}

TEST(MpiExchange, MovesCudaBuffers) {
  SCALEMARK_SKIP_WITHOUT_GPU();
  const auto device = own_gpu();
  expect_exchange_works([&](auto chunk) { return make_mpi_exchange(world(), *device, chunk); },
                        *device);
}

TEST(NcclExchange, MovesCudaBuffers) {
  SCALEMARK_SKIP_WITHOUT_GPU();
  if (!nccl_version()) {
    GTEST_SKIP() << "this build has no NCCL";
  }
  const auto device = own_gpu();
  job->let_nccl_share_gpus();
  expect_exchange_works([&](auto) { return job->nccl_of(world(), *device).exchange_on(*device); },
                        *device);
  expect_failures_leave_all_usable(
      [&] { return job->nccl_of(world(), *device).exchange_on(*device); }, *device, 3);
}

}  // namespace
}  // namespace scalemark

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const scalemark::MpiSession mpi;
  scalemark::Team world(scalemark::Communicator::world());
  scalemark::Job job(world, {.choices = {{"cuda"}}});
  scalemark::job = &job;
  return RUN_ALL_TESTS();
}
