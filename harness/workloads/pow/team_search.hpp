#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "harness/workloads/pow/puzzle.hpp"
#include "harness/workloads/pow/team_mining.hpp"

namespace scalemark::pow {

/// How one search ended.
struct Finding {
  std::uint64_t search = 0;
  std::uint64_t index = 0;
  std::uint64_t own_digests = 0;
  double seconds = 0;  ///< Searches that overlap divide that time by their queued steps.
};

/// Collective. For each search of `puzzle`, finds the smallest index that meets the difficulty.
///
/// The ranks take steps at one `pace` in turn, so that together they move up the indices as one
/// front. They vote on each round of steps while the next ones are being hashed. A step that is
/// queued before the vote on its search's last round may be in vain. So each of the `miners`, which
/// are siblings, works on a search of its own, and the next steps go to the other searches.
///
/// The searches may end in any order. `on_progress` is told of the hashes of those still open.
void find_first_hits(Team& team, std::span<const std::unique_ptr<Miner>> miners,
                     const Puzzle& puzzle, const Prefix& prefix, Pace pace,
                     const std::function<void(const Finding&)>& on_found,
                     const OnProgress& on_progress);

}  // namespace scalemark::pow
