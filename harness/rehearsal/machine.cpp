#include "harness/rehearsal/machine.hpp"

#include <fmt/format.h>

namespace scalemark {
namespace {

std::string text_of(const Speed& speed) {
  return fmt::format("{:.4g} GB/s after {:.4g} us", speed.bytes_per_second / 1e9,
                     speed.latency_seconds * 1e6);
}

std::string text_of(const Link& link) {
  std::string text = fmt::format("all-to-all {}, all-reduce {}", text_of(link.all_to_all),
                                 text_of(link.all_reduce));
  if (link.collective_latency_seconds) {
    text += fmt::format(", collective after {:.4g} us", *link.collective_latency_seconds * 1e6);
  }
  return text;
}

}  // namespace

std::string Machine::links() const {
  std::string text = fmt::format("ranks per node: {}", ranks_per_node);
  if (within_node) {
    text += "; within a node: " + text_of(*within_node);
  }
  if (between_nodes) {
    text += fmt::format("; ports per node: {}; between nodes: {}", ports_per_node,
                        text_of(*between_nodes));
  }
  return text;
}

std::vector<Place> places_in(const Machine& machine, int job_ranks, int ranks,
                             Placement placement) {
  std::vector<Binding> job(job_ranks);
  for (int rank = 0; rank < job_ranks; ++rank) {
    job[rank].node = rank / machine.ranks_per_node;
    job[rank].local_rank = rank % machine.ranks_per_node;
  }
  std::vector<Place> places;
  for (const int rank : choose_members(job, ranks, placement)) {
    const int own_port = job[rank].local_rank * machine.ports_per_node / machine.ranks_per_node;
    places.push_back({job[rank].node, job[rank].node * machine.ports_per_node + own_port});
  }
  return places;
}

}  // namespace scalemark
