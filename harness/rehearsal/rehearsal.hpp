#pragma once

#include <optional>
#include <string>

#include "harness/cluster/job.hpp"
#include "harness/cluster/turns.hpp"
#include "harness/plan/resolved_case.hpp"
#include "harness/rehearsal/replay.hpp"

namespace scalemark {

/// Throws InputError unless the job's ranks can take turns.
void require_one_node(const Job& job);

/// Why a rehearsal of `item` would mislead, if it would.
std::optional<std::string> why_not_rehearsed(const ResolvedCase& item, const Machine& machine,
                                             int job_ranks);

/// The rehearsal of one case on several ranks.
class Rehearsal {
 public:
  /// Collective. Only the leader's `cluster` counts.
  Rehearsal(Team& team, Device& device, Cluster cluster)
      : team_(team), turns_(team, device), cluster_(std::move(cluster)) {}

  /// Collective. Runs `sample` in turns.
  void in_turns(const std::function<void()>& sample);
  /// Whether the latest sample had to drain the device for a vote, which the next will not.
  bool has_stopped_for_votes() const { return turns_.known_votes() > votes_known_before_; }
  /// Collective. This rank's timeline in the cluster.
  Timeline replayed(const Timeline& recorded);

 private:
  Team& team_;
  Turns turns_;
  Cluster cluster_;
  std::size_t votes_known_before_ = 0;
};

}  // namespace scalemark
