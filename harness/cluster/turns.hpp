#pragma once

#include <semaphore.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "harness/cluster/team.hpp"
#include "harness/common/timeline.hpp"
#include "kernels/common/device.hpp"

namespace scalemark {

/// Lets the ranks of a rehearsal use their one device in turn, so that each is timed alone.
///
/// A rank's turn lasts until it starts an operation that needs the others. Once all have come that
/// far, they do the operation together with their clocks stopped, and the next round begins. While
/// this object lives, the team's timed operations go through it. The ranks must share a node.
class Turns {
 public:
  /// Collective, for a team of several ranks.
  Turns(Team& team, Device& device);
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;
  ~Turns();

  /// Collective. Returns when this rank has the device to itself.
  void take();
  /// Returns when every rank has had its turn. The device must be idle.
  void hand_on();

  /// Collective, during a turn. Records `span` as ready after `after`, and runs `operation` between
  /// this turn and the next. The event has passed, but the first look at it is recorded as a wait,
  /// because a real rank could not have gone on before its end.
  Event operate(Span span, const Event& after, const std::function<void()>& operation);

  /// The same for Team::start_min(), where `operation` leaves the result in `least`. But if an
  /// earlier execution came as far, its result is used again and the turn goes on. The device then
  /// keeps its queued work, which is what hides a vote on a real machine.
  Event vote(Span span, std::uint64_t& least, const std::function<void()>& operation);
  /// Call it before each execution of the case.
  void rewind_votes() { next_vote_ = 0; }
  /// How many results of votes are known.
  std::size_t known_votes() const { return vote_results_.size(); }

 private:
  void share_semaphores();
  void wake(int rank);
  void sleep_until_woken();

  Team& team_;
  Device& device_;
  Buffer scratch_;
  /// One for each rank. Ranks that polled instead would slow the one that is timed.
  Buffer semaphores_;
  std::vector<std::uint64_t> vote_results_;
  std::size_t next_vote_ = 0;
};

}  // namespace scalemark
