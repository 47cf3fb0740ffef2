#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/common/event.hpp"

namespace scalemark {

class Communicator;
class StageClock;
class TeamState;

/// What every rank of a team throws after one of them failed.
class TeamFailure : public std::runtime_error {
 public:
  enum class Kind : char { error, input, skipped, stopped };

  TeamFailure(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// A minimum over the ranks that is under way.
struct PendingMinimum {
  Event done;
  std::shared_ptr<const std::uint64_t> value;  ///< Valid once `done` has passed.
};

/// The ranks that work together, and their small collectives on the host.
///
/// Code inside together() may throw on any rank at any point. Every wait of the team watches for
/// that, so the other ranks get a TeamFailure instead of waiting for ever.
class Team {
 public:
  /// This process alone. It needs no MPI.
  Team();
  explicit Team(const Communicator& communicator);
  Team(Team&&) noexcept;
  Team& operator=(Team&&) noexcept;
  ~Team();

  int rank() const;
  int size() const;
  bool is_leader() const { return rank() == 0; }

  /// Returns when `event` has passed. Throws if its work or another rank has failed, after a stop
  /// signal, and past the case's timeout. In a timed run the wait becomes a span.
  void wait(const Event& event);
  /// Throws for the same reasons, but never waits. For long stretches of work without a wait.
  void watch();

  // Collectives. They do not wait for the device. In a timed run they count as "wait".
  void barrier();
  std::uint64_t min(std::uint64_t value);
  /// Returns at once. Other collectives may follow before it is done. A rehearsal answers it with
  /// the result of the case's first execution, so that result must be valid in every execution.
  PendingMinimum start_min(std::uint64_t value);
  /// Element by element.
  void min(std::span<std::uint64_t> values);
  /// Element by element, wrapping around.
  void sum(std::span<std::uint64_t> values);
  /// Sends the leader's `bytes`, of any length, to all.
  void broadcast(std::string& bytes);
  /// Every rank's bytes, by rank, on the leader; nothing on the others.
  std::vector<std::string> gather(const std::string& bytes);

  /// Every rank's value, by rank.
  template <typename Plain>
  std::vector<Plain> all_gather(const Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    std::vector<Plain> values(size());
    all_gather_bytes(&value, sizeof value, values.data());
    return values;
  }

  // The rest is for the harness.

  /// Collective. Runs `step`; if it throws on any rank, all ranks throw the same TeamFailure.
  /// The buffers of a transfer that `step` starts must outlive this call.
  void together(const std::function<void()>& step);
  /// The same with one agreement less. Ranks that are behind may then throw before they get here,
  /// so only an enclosing together() may catch the failure.
  void together_uncaught(const std::function<void()>& step);
  /// Collective. The team of the ranks that pass the same `group`; none for a negative one.
  std::optional<Team> split(int group);
  /// Collective. The team of the ranks that share this one's memory.
  Team split_by_node();
  /// Collective. A barrier that all ranks leave within microseconds of each other.
  void line_up();
  /// While set, waits end at a stop signal (see stop_signal.hpp) and at the Watchdog's deadline.
  void set_stoppable(bool stoppable);
  /// Where waits, transfers and writes are recorded, or null.
  void set_clock(StageClock* clock);
  StageClock* clock() const;
  TeamState& state() const { return *state_; }

 private:
  void all_gather_bytes(const void* value, std::size_t bytes, void* values);

  std::unique_ptr<TeamState> state_;
};

}  // namespace scalemark
