#include "harness/rehearsal/replay.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <stdexcept>

#include "harness/rehearsal/fair_shares.hpp"
#include "harness/rehearsal/script.hpp"

namespace scalemark {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// One rank's part in something that all ranks do.
struct Part {
  enum class Phase { queued, begun, moving, done };

  std::size_t span = 0;  ///< Its position in Timeline::beside.
  Phase phase = Phase::queued;
  double due = never;  ///< When its latency, or the whole of a reduction, is over.
  int open_flows = 0;
};

struct Flow {
  std::size_t operation = 0;
  std::array<int, 2> ranks{};  ///< The sender and the receiver.
  Route route{};
  double bytes = 0;
  double bytes_left = 0;
};

struct Player {
  std::vector<Step> script;
  std::size_t next_step = 0;
  Timeline timeline;
  std::vector<bool> has_ended;  ///< By position in Timeline::beside, as is the next.
  std::vector<bool> is_released;
  std::vector<Part> parts;  ///< By operation.
  /// The unfinished operations. The transfers follow each other, and so do the small collectives.
  std::array<std::deque<std::size_t>, 2> lanes;
  double traffic = 0;  ///< The mean of the bytes per second that leave and that arrive.
  double reduction_traffic = 0;

  bool is_playing() const { return next_step < script.size(); }
  bool is_working() const { return is_playing() && script[next_step].kind == Step::Kind::work; }
};

class Replay {
 public:
  Replay(std::span<const Timeline> recorded, const Cluster& cluster)
      : recorded_(recorded), cluster_(cluster), players_(recorded.size()) {
    for (int rank = 0; rank < ranks(); ++rank) {
      prepare(rank);
    }
    begun_.resize(players_.front().parts.size());
    for (std::size_t operation = 0; operation < begun_.size(); ++operation) {
      count_flows(operation);
    }
    const Machine& machine = cluster.machine;
    const int ports = std::ranges::max(cluster.places, {}, &Place::port).port + 1;
    capacities_.assign(2 * recorded.size(),
                       machine.within_node.value_or(Link()).all_to_all.bytes_per_second);
    capacities_.resize(2 * (recorded.size() + ports),
                       machine.between_nodes.value_or(Link()).all_to_all.bytes_per_second);
    const Place& first = cluster.places.front();
    const bool has_one_node =
        std::ranges::count(cluster.places, first.node, &Place::node) == ranks();
    slowest_link_ = (has_one_node ? machine.within_node : machine.between_nodes).value_or(Link());
  }

  std::vector<Timeline> run() {
    for (settle(); std::ranges::any_of(players_, &Player::is_playing); settle()) {
      share_links();
      advance(seconds_to_next_event());
    }
    std::vector<Timeline> timelines;
    timelines.reserve(players_.size());
    for (Player& player : players_) {
      timelines.push_back(std::move(player.timeline));
    }
    return timelines;
  }

 private:
  int ranks() const { return static_cast<int>(players_.size()); }
  const Span& span_of(int rank, std::size_t operation) const {
    return recorded_[rank].beside[players_[rank].parts[operation].span];
  }
  static int lane_of(const Span& span) { return span.is_transfer() ? 0 : 1; }

  void prepare(int rank) {
    Player& player = players_[rank];
    const std::vector<Span>& beside = recorded_[rank].beside;
    player.script = script_of(recorded_[rank]);
    player.timeline.beside = beside;
    player.has_ended.resize(beside.size());
    player.is_released.resize(beside.size());
    for (std::size_t index = 0; index < beside.size(); ++index) {
      if (beside[index].needs_other_ranks()) {
        player.lanes[lane_of(beside[index])].push_back(player.parts.size());
        player.parts.push_back({.span = index});
        player.script.push_back({Step::Kind::await, index});  // The sample includes all of them.
      }
    }
    const auto kind_in = [&](int owner) {
      return [&, owner](const Part& part) { return recorded_[owner].beside[part.span].kind; };
    };
    if (!std::ranges::equal(player.parts, players_[0].parts, {}, kind_in(rank), kind_in(0))) {
      throw std::logic_error("the ranks did not start the same operations in the same order");
    }
  }

  void count_flows(std::size_t operation) {
    for (int rank = 0; rank < ranks(); ++rank) {
      for (const Delivery& delivery : span_of(rank, operation).deliveries) {
        ++players_[rank].parts[operation].open_flows;
        ++players_[delivery.first_peer].parts[operation].open_flows;
      }
    }
  }

  /// Does all that takes no time.
  void settle() {
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (int rank = 0; rank < ranks(); ++rank) {
        while (take_step(rank) || advance_lane(rank, 0) || advance_lane(rank, 1)) {
          has_changed = true;
        }
      }
    }
  }

  bool take_step(int rank) {
    Player& player = players_[rank];
    if (!player.is_playing()) {
      return false;
    }
    const Step& step = player.script[player.next_step];
    if (step.seconds > 0 || (step.kind == Step::Kind::await && !player.has_ended[step.index])) {
      return false;
    }
    if (step.kind == Step::Kind::begin) {
      Span& span = player.timeline.main.emplace_back(recorded_[rank].main[step.index]);
      span.begin = now_;
    } else if (step.kind == Step::Kind::release) {
      Span& span = player.timeline.beside[step.index];
      span.end += now_ - span.begin;
      span.begin = now_;
      player.is_released[step.index] = true;
      player.has_ended[step.index] = !span.needs_other_ranks();
    }
    if (!player.timeline.main.empty()) {
      player.timeline.main.back().end = now_;
    }
    ++player.next_step;
    return true;
  }

  bool advance_lane(int rank, int lane) {
    Player& player = players_[rank];
    if (player.lanes[lane].empty()) {
      return false;
    }
    const std::size_t operation = player.lanes[lane].front();
    Part& part = player.parts[operation];
    Span& span = player.timeline.beside[part.span];
    if (part.phase == Part::Phase::queued) {
      const bool must_wait = span.awaited &&
                             player.timeline.beside[*span.awaited].needs_other_ranks() &&
                             !player.has_ended[*span.awaited];
      if (!player.is_released[part.span] || must_wait) {
        return false;
      }
      span.begin = now_;
      begin(rank, operation);
    } else if (part.phase == Part::Phase::begun && part.due <= now_) {
      part.phase = Part::Phase::moving;
      part.due = never;
      open_flows(rank, operation);
    } else if (part.phase == Part::Phase::moving && part.open_flows == 0) {
      part.phase = Part::Phase::done;
      span.end = now_;
      player.has_ended[part.span] = true;
      player.lanes[lane].pop_front();
      player.reduction_traffic = span.is_transfer() ? 0 : player.reduction_traffic;
    } else {
      return false;
    }
    return true;
  }

  /// An all-to-all goes pair by pair, but any other operation starts only with its last rank.
  void begin(int rank, std::size_t operation) {
    const Span& span = span_of(rank, operation);
    players_[rank].parts[operation].phase = Part::Phase::begun;
    if (span.kind == Span::Kind::all_to_all) {
      players_[rank].parts[operation].due = now_ + slowest_link_.all_to_all.latency_seconds;
    } else if (++begun_[operation] == ranks()) {
      Speed speed = slowest_link_.all_reduce;
      if (span.kind == Span::Kind::collective && slowest_link_.collective_latency_seconds) {
        speed.latency_seconds = *slowest_link_.collective_latency_seconds;
      }
      const double bytes = 2.0 * (ranks() - 1) / ranks() * static_cast<double>(span.bytes);
      const double seconds = speed.latency_seconds + bytes / speed.bytes_per_second;
      for (Player& player : players_) {
        player.parts[operation].due = now_ + seconds;
        if (span.is_transfer() && seconds > 0) {
          player.reduction_traffic = bytes / seconds;
        }
      }
    }
  }

  /// Between `rank` and the peers that were ready before it.
  void open_flows(int rank, std::size_t operation) {
    for (int peer = 0; peer < ranks(); ++peer) {
      if (peer != rank && players_[peer].parts[operation].phase == Part::Phase::moving) {
        open_flow(operation, rank, peer);
        open_flow(operation, peer, rank);
      }
    }
  }

  void open_flow(std::size_t operation, int from, int to) {
    const std::vector<Delivery>& deliveries = span_of(from, operation).deliveries;
    const auto delivery = std::ranges::lower_bound(deliveries, to, {}, &Delivery::first_peer);
    if (delivery == deliveries.end() || delivery->first_peer != to) {
      return;
    }
    const Place& sender = cluster_.places[from];
    const Place& receiver = cluster_.places[to];
    // The ranks' own ports come first, and each port has two directions.
    const Route route = sender.node == receiver.node
                            ? Route{2 * from, 2 * to + 1}
                            : Route{2 * (ranks() + sender.port), 2 * (ranks() + receiver.port) + 1};
    const auto bytes = static_cast<double>(delivery->bytes);
    flows_.push_back({operation, {from, to}, route, bytes, bytes});
    rates_.clear();
  }

  void share_links() {
    if (rates_.size() != flows_.size()) {
      std::vector<Route> routes(flows_.size());
      std::ranges::transform(flows_, routes.begin(), &Flow::route);
      rates_ = fair_shares(routes, capacities_);
    }
    for (Player& player : players_) {
      player.traffic = player.reduction_traffic;
    }
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      for (const int rank : flows_[flow].ranks) {
        players_[rank].traffic += rates_[flow] / 2;
      }
    }
  }

  /// How much of its speed a rank's work keeps beside its transfers.
  double pace_of(const Player& player) const {
    return std::max(0.0, 1 - cluster_.seconds_lost_per_byte * player.traffic);
  }

  double seconds_of_work_left(const Player& player) const {
    return player.is_working() ? player.script[player.next_step].seconds / pace_of(player) : never;
  }

  double seconds_to_next_event() const {
    double seconds = never;
    for (const Player& player : players_) {
      seconds = std::min(seconds, seconds_of_work_left(player));
      for (const auto& lane : player.lanes) {
        seconds = lane.empty() ? seconds : std::min(seconds, player.parts[lane.front()].due - now_);
      }
    }
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      seconds = std::min(seconds, flows_[flow].bytes_left / rates_[flow]);
    }
    if (seconds == never) {
      throw std::logic_error("the recorded ranks would wait for each other for ever");
    }
    return seconds;
  }

  void advance(double seconds) {
    now_ += seconds;
    for (Player& player : players_) {
      if (player.is_working()) {
        const bool ends = seconds_of_work_left(player) <= seconds;
        double& left = player.script[player.next_step].seconds;
        left = ends ? 0 : left - seconds * pace_of(player);
      }
    }
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      flows_[flow].bytes_left -= seconds * rates_[flow];
    }
    std::erase_if(flows_, [&](const Flow& flow) {
      // Flows that end at almost the same time end together, which saves most of the events.
      constexpr double negligible = 1e-4;
      if (flow.bytes_left > negligible * flow.bytes) {
        return false;
      }
      for (const int rank : flow.ranks) {
        --players_[rank].parts[flow.operation].open_flows;
      }
      return true;
    });
  }

  std::span<const Timeline> recorded_;
  const Cluster& cluster_;
  Link slowest_link_;
  std::vector<double> capacities_;
  std::vector<Player> players_;
  std::vector<int> begun_;  ///< By operation, how many ranks have.
  std::vector<Flow> flows_;
  std::vector<double> rates_;  ///< By flow. Its size differs when they are out of date.
  double now_ = 0;
};

}  // namespace

std::vector<Timeline> replay(std::span<const Timeline> recorded, const Cluster& cluster) {
  return Replay(recorded, cluster).run();
}

}  // namespace scalemark
