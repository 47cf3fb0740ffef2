#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cluster/binding.hpp"
#include "harness/cluster/exchange_library.hpp"

namespace scalemark {

/// An operation takes the latency, and then moves its bytes at the rate.
struct Speed {
  double bytes_per_second = 0;
  double latency_seconds = 0;
};

struct Link {
  Speed all_to_all;  ///< The rate of one port, in each direction.
  Speed all_reduce;  ///< The rate is the bus bandwidth, as nccl-tests defines it.
  /// Of a small collective on the hosts. Without it, that of `all_reduce` stands in.
  std::optional<double> collective_latency_seconds;
};

/// The cluster that a rehearsal stands in for.
struct Machine {
  std::string name;
  std::string source;  ///< Where its figures come from.
  int ranks_per_node = 1;
  int ports_per_node = 1;  ///< To other nodes. Neighbouring ranks share one if there are fewer.
  std::optional<Link> within_node;  ///< Each rank has a port of its own.
  std::optional<Link> between_nodes;
  std::optional<ExchangeLibrary> exchange;  ///< The library that reaches these speeds, if known.

  /// All that decides a replay, in one line.
  std::string links() const;
};

/// Where a rank is in a machine.
struct Place {
  int node = 0;
  int port = 0;  ///< Counted over all nodes.
};

/// The places of a case's ranks, in a job of `job_ranks` that fills the nodes one after the other.
std::vector<Place> places_in(const Machine& machine, int job_ranks, int ranks, Placement placement);

}  // namespace scalemark
