#include "harness/rehearsal/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/common/timeline_json.hpp"
#include "kernels/common/enum_names.hpp"

namespace scalemark {

void require_one_node(const Job& job) {
  for (const RankReport& report : job.reports()) {
    if (report.node != job.reports().front().node) {
      throw InputError(fmt::format("a rehearsal runs on one node, but it has ranks on {} and {}",
                                   job.reports().front().host, report.host));
    }
  }
}

std::optional<std::string> why_not_rehearsed(const ResolvedCase& item, const Machine& machine,
                                             int job_ranks) {
  if (item.ranks == 1) {
    return std::nullopt;
  }
  if (!item.needs.uses_device) {
    return "other programs cannot be made to take turns, so it cannot be rehearsed";
  }
  if (!item.needs.folder.empty() || !item.needs.inputs.empty()) {
    return "it uses files while it is timed, and a rehearsal has no model of a shared file system";
  }
  if (!item.is_split()) {
    return std::nullopt;
  }
  if (item.device.is_gpu() && item.exchange && machine.exchange &&
      item.exchange != machine.exchange) {
    return fmt::format("the machine's speeds are those of {}", to_name(*machine.exchange));
  }
  const std::vector<Place> places = places_in(machine, job_ranks, item.ranks, item.placement);
  if (places.front().node != places.back().node && !machine.between_nodes) {
    return fmt::format("the machine has {} ranks per node and no link between nodes",
                       machine.ranks_per_node);
  }
  return std::nullopt;
}

void Rehearsal::in_turns(const std::function<void()>& sample) {
  votes_known_before_ = turns_.known_votes();
  turns_.rewind_votes();
  turns_.take();
  sample();
  turns_.hand_on();
}

Timeline Rehearsal::replayed(const Timeline& recorded) {
  std::vector<Timeline> timelines;
  for (const std::string& bytes : team_.gather(pack(recorded))) {
    timelines.push_back(unpack(bytes).get<Timeline>());
  }
  std::string bytes;
  if (team_.is_leader()) {
    Json by_rank = Json::array();  // Packed twice, so that a rank has to unpack only its own.
    for (const Timeline& timeline : replay(timelines, cluster_)) {
      by_rank.push_back(pack(timeline));
    }
    bytes = pack(by_rank);
  }
  team_.broadcast(bytes);
  return unpack(unpack(bytes)[team_.rank()].get<std::string>()).get<Timeline>();
}

}  // namespace scalemark
