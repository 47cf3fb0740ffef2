#include "harness/cluster/team.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "harness/cluster/team_state.hpp"
#include "harness/cluster/turns.hpp"
#include "harness/common/stage_clock.hpp"

namespace scalemark {
namespace {

using Kind = Collective::Kind;

/// Long messages move only while the ranks poll for them.
Waiting waiting_for(const TeamState& team, std::size_t bytes) {
  constexpr std::size_t short_message_bytes = 4096;
  return team.clock != nullptr || bytes > short_message_bytes ? Waiting::spin : Waiting::sleep;
}

void wait_for(TeamState& team, const Event& event, Waiting how) {
  const auto block = [&] { event.wait(how, [&] { team.watch(); }); };
  team.guard([&] {
    team.watch();
    if (team.clock == nullptr || event.has_passed()) {
      return block();
    }
    team.clock->wait(event, Channel::is_operation(event) ? wait_stage : team.clock->current(),
                     block);
  });
}

Span collective_span(std::size_t bytes) {
  return {.kind = Span::Kind::collective, .stage = std::string(wait_stage), .bytes = bytes};
}

/// Runs `collective`, which blocks, and records it as one span if the run is timed.
template <typename Blocking>
void record_collective(TeamState& team, std::size_t bytes, const Blocking& collective) {
  if (team.size() == 1 || team.clock == nullptr) {
    return collective();
  }
  if (team.is_rehearsing()) {
    return team.turns->operate(collective_span(bytes), {}, collective).wait();
  }
  const auto done = std::make_shared<HostSignal>();
  team.clock->add_beside(collective_span(bytes), {}, Event(done));
  collective();
  done->pass();
}

/// Calls `start` for each message of `values`, and waits for the event that it returns.
template <typename Element, typename Start>
void in_messages(TeamState& team, std::span<Element> values, const Start& start) {
  if (team.size() == 1) {
    return wait_for(team, {}, Waiting::spin);
  }
  constexpr std::size_t most = max_message_bytes / sizeof(Element);
  for (std::size_t first = 0; first < values.size(); first += most) {
    const auto message = values.subspan(first, std::min(most, values.size() - first));
    wait_for(team, start(message), waiting_for(team, message.size_bytes()));
  }
}

template <typename Element>
void run_collective(TeamState& team, Kind kind, std::span<Element> values) {
  record_collective(team, values.size_bytes(), [&] {
    in_messages(team, values, [&](std::span<Element> message) {
      return team.messages().start({kind, static_cast<int>(message.size())}, message.data());
    });
  });
}

}  // namespace

Team::Team() : state_(std::make_unique<TeamState>()) {}
Team::Team(const Communicator& communicator) : state_(std::make_unique<TeamState>(communicator)) {}
Team::Team(Team&&) noexcept = default;
Team& Team::operator=(Team&&) noexcept = default;
Team::~Team() = default;

int Team::rank() const { return state_->rank(); }
int Team::size() const { return state_->size(); }
void Team::set_stoppable(bool stoppable) { state_->is_stoppable = stoppable; }
void Team::set_clock(StageClock* clock) { state_->clock = clock; }
StageClock* Team::clock() const { return state_->clock; }

void Team::wait(const Event& event) { wait_for(*state_, event, waiting_for(*state_, 0)); }

void Team::watch() { wait({}); }

void Team::barrier() { min(0); }

void Team::line_up() {
  barrier();  // Ranks may have slept in this one, and wake at different times.
  wait_for(*state_, start_min(0).done, Waiting::spin);
}

std::uint64_t Team::min(std::uint64_t value) {
  min({&value, 1});
  return value;
}

PendingMinimum Team::start_min(std::uint64_t value) {
  const auto least = std::make_shared<std::uint64_t>(value);
  if (size() == 1) {
    return {{}, least};
  }
  const auto start = [&] {
    return state_->messages().start({Kind::min_of_64_bits, 1}, least.get(), least);
  };
  if (state_->is_rehearsing()) {
    return {state_->turns->vote(collective_span(sizeof value), *least, [&] { wait(start()); }),
            least};
  }
  const Event done = start();
  if (state_->clock != nullptr) {
    state_->clock->add_beside(collective_span(sizeof value), {}, done);
  }
  return {done, least};
}

void Team::min(std::span<std::uint64_t> values) {
  run_collective(*state_, Kind::min_of_64_bits, values);
}

void Team::sum(std::span<std::uint64_t> values) {
  run_collective(*state_, Kind::sum_of_64_bits, values);
}

void Team::broadcast(std::string& bytes) {
  bytes.resize(min(is_leader() ? bytes.size() : UINT64_MAX));
  run_collective(*state_, Kind::broadcast_bytes, std::span(bytes));
}

/// Rank by rank, since the total may pass what MPI_Gatherv can count.
std::vector<std::string> Team::gather(const std::string& bytes) {
  const std::vector<std::uint64_t> lengths = all_gather<std::uint64_t>(bytes.size());
  std::vector<std::string> pieces;
  record_collective(*state_, std::reduce(lengths.begin() + 1, lengths.end()), [&] {
    if (!is_leader()) {
      return in_messages(*state_, std::span(bytes), [&](std::span<const char> message) {
        return state_->messages().send(0, 0, message.data(), message.size());
      });
    }
    pieces.push_back(bytes);
    for (int peer = 1; peer < size(); ++peer) {
      std::string& piece = pieces.emplace_back(lengths[peer], '\0');
      in_messages(*state_, std::span(piece), [&](std::span<char> message) {
        return state_->messages().receive(peer, 0, message.data(), message.size());
      });
    }
  });
  return pieces;
}

void Team::all_gather_bytes(const void* value, std::size_t bytes, void* values) {
  std::memcpy(static_cast<char*>(values) + rank() * bytes, value, bytes);
  const Collective collective{Kind::all_gather_bytes, static_cast<int>(bytes)};
  record_collective(*state_, bytes * size(), [&] {
    wait_for(*state_, size() > 1 ? state_->messages().start(collective, values) : Event(),
             waiting_for(*state_, bytes));
  });
}

void Team::together(const std::function<void()>& step) {
  state_->agree();  // Otherwise an alarm from `step` could reach a rank in an earlier wait.
  together_uncaught(step);
}

void Team::together_uncaught(const std::function<void()>& step) {
  state_->guard(step);
  state_->agree();
}

std::optional<Team> Team::split(int group) {
  MPI_Comm part = MPI_COMM_NULL;
  if (size() > 1) {
    state_->agree();  // The split blocks, so no rank may be missing.
    check_mpi(MPI_Comm_split(state_->messages().communicator().get(),
                             group < 0 ? MPI_UNDEFINED : group, rank(), &part),
              "MPI_Comm_split");
  }
  if (group < 0) {
    return std::nullopt;
  }
  return size() > 1 ? Team(Communicator(part)) : Team();
}

Team Team::split_by_node() {
  if (size() == 1) {
    return {};
  }
  state_->agree();
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(state_->messages().communicator().get(), MPI_COMM_TYPE_SHARED,
                                rank(), MPI_INFO_NULL, &part),
            "MPI_Comm_split_type");
  return Team(Communicator(part));
}

}  // namespace scalemark
