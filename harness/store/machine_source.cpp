#include "harness/store/machine_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/common/errors.hpp"
#include "harness/common/text.hpp"
#include "harness/common/timeline.hpp"
#include "harness/rehearsal/machine_file.hpp"
#include "harness/store/stored_run.hpp"
#include "kernels/common/enum_names.hpp"

namespace scalemark {
namespace {

/// One operation of a ceiling's case.
struct TimedOperation {
  Span::Kind kind = Span::Kind::all_to_all;
  bool is_on_gpu = false;
  ExchangeLibrary exchange = ExchangeLibrary::mpi;
  int ranks = 0;
  int ranks_per_node = 0;
  double bytes = 0;  ///< Per rank.
  double seconds = 0;

  bool spans_nodes() const { return ranks > ranks_per_node; }
  /// A rehearsal is of GPUs, if the file has them, and of the library that they would use.
  auto preference() const {
    return std::tuple(kind != Span::Kind::collective, is_on_gpu, exchange == ExchangeLibrary::nccl);
  }

  /// The bytes that pass the slowest of a rank's ports in each direction.
  double port_bytes() const {
    if (kind == Span::Kind::all_reduce) {
      return bytes * 2 * (ranks - 1) / ranks;
    }
    return spans_nodes() ? bytes * (ranks - ranks_per_node) / (ranks - 1) : bytes;
  }
};

std::optional<TimedOperation> operation_in(const CaseSummary& item, const Json& record,
                                           const std::vector<Json>& attempts) {
  const bool shows_the_links = std::ranges::none_of(item.flags, [](const std::string& flag) {
    return flag == "shared-gpu" || flag == "oversubscribed" || flag == "disturbed" ||
           flag == "rehearsed";
  });
  if (item.workload != "ceilings" || !item.is_ok() || !shows_the_links) {
    return std::nullopt;
  }
  const std::string& resource = item.parameters.text("resource");
  if (!resource.starts_with("all_") && resource != "collective") {
    return std::nullopt;
  }
  std::map<int, int> members;  // By node.
  int fullest = 0;
  for (const Json& rank : record.at("world_ranks")) {
    const Json& nodes = attempts.at(record.at("attempt")).at("ranks").at("node");
    fullest = std::max(fullest, ++members[nodes.at(rank.get<std::size_t>())]);
  }
  const double operations = record.value("details", Json::object()).value("operations", 1.0);
  return TimedOperation{.kind = from_name<Span::Kind>(resource),
                        .is_on_gpu = item.device.is_gpu(),
                        .exchange = from_name<ExchangeLibrary>(record.value("exchange", "mpi")),
                        .ranks = item.ranks,
                        .ranks_per_node = fullest,
                        .bytes = item.work / item.ranks / operations,
                        .seconds = median(item.samples) / operations};
}

std::vector<TimedOperation> read_operations(const std::filesystem::path& path) {
  const StoredRun run = read_stored_run(path);
  std::vector<TimedOperation> operations;
  for (const auto& [index, record] : run.records) {
    if (const auto operation = operation_in(run.cases.at(index), record, run.attempts)) {
      operations.push_back(*operation);
    }
  }
  return operations;
}

/// Those of one kind and over one kind of link that have the largest rank count.
std::vector<TimedOperation> widest(std::vector<TimedOperation> operations, Span::Kind kind,
                                   bool spans_nodes) {
  std::erase_if(operations, [&](const TimedOperation& operation) {
    return operation.kind != kind || operation.spans_nodes() != spans_nodes;
  });
  if (!operations.empty()) {
    const int ranks = std::ranges::max(operations, {}, &TimedOperation::ranks).ranks;
    std::erase_if(operations, [&](const auto& operation) { return operation.ranks != ranks; });
  }
  return operations;
}

/// The line through the smallest and the largest size.
std::optional<Speed> speed_of(const std::vector<TimedOperation>& operations) {
  if (operations.empty()) {
    return std::nullopt;
  }
  const auto [small, large] = std::ranges::minmax(operations, {}, &TimedOperation::bytes);
  // With sizes closer together, the noise of the times would decide the line.
  if (large.bytes < 100 * small.bytes || large.seconds <= small.seconds) {
    return std::nullopt;
  }
  const double rate = (large.port_bytes() - small.port_bytes()) / (large.seconds - small.seconds);
  return Speed{rate, std::max(0.0, small.seconds - small.port_bytes() / rate)};
}

std::optional<Link> link_of(const std::vector<TimedOperation>& operations, bool spans_nodes) {
  const std::optional<Speed> all_to_all =
      speed_of(widest(operations, Span::Kind::all_to_all, spans_nodes));
  if (!all_to_all) {
    return std::nullopt;
  }
  Link link{
      *all_to_all,
      speed_of(widest(operations, Span::Kind::all_reduce, spans_nodes)).value_or(*all_to_all)};
  if (const auto small = widest(operations, Span::Kind::collective, spans_nodes); !small.empty()) {
    link.collective_latency_seconds = std::ranges::min(small, {}, &TimedOperation::seconds).seconds;
  }
  return link;
}

Machine read_ceilings_machine(const std::filesystem::path& path) {
  std::vector<TimedOperation> operations = read_operations(path);
  Machine machine;
  machine.name = path.stem().string();
  machine.source = "the ceilings measured in " + path.filename().string();
  if (!operations.empty()) {
    const TimedOperation best = std::ranges::max(operations, {}, &TimedOperation::preference);
    // The hosts do the small collectives, whichever device and library a case uses.
    std::erase_if(operations, [&](const auto& other) {
      return other.kind != Span::Kind::collective && other.preference() < best.preference();
    });
    machine.exchange = best.exchange;
    const auto fullness = [](const TimedOperation& operation) {
      return std::tuple(operation.preference(), operation.ranks_per_node);
    };
    machine.ports_per_node = machine.ranks_per_node =
        std::ranges::max(operations, {}, fullness).ranks_per_node;
    machine.within_node = link_of(operations, false);
    machine.between_nodes = link_of(operations, true);
  }
  if (!(machine.ranks_per_node > 1 ? machine.within_node : machine.between_nodes)) {
    throw InputError(fmt::format(
        "{} does not describe a machine: it needs the ceiling all_to_all at a small and a large "
        "size, measured on ranks that had their GPUs and cores to themselves, as "
        "scenarios/ceilings.yaml does",
        in_quotes(path.string())));
  }
  return machine;
}

}  // namespace

Machine read_machine(const std::filesystem::path& path) {
  return names_results(path) ? read_ceilings_machine(path) : read_machine_file(path);
}

}  // namespace scalemark
