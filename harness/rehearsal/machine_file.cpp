#include "harness/rehearsal/machine_file.hpp"

#include <cctype>

#include "harness/common/errors.hpp"
#include "harness/common/numbers.hpp"
#include "harness/common/parameters.hpp"
#include "harness/common/text.hpp"
#include "harness/scenario/document.hpp"
#include "kernels/common/enum_names.hpp"

namespace scalemark {
namespace {

const Node& required(const Node& map, const std::string& key) {
  const Node* value = map.find(key);
  if (value == nullptr) {
    map.refuse("'" + key + "' is missing");
  }
  return *value;
}

Value read_value(const Node& node, ParameterSpec spec) {
  spec.name = node.key;
  Value value;
  node.read_scalar([&](const std::string& text) { value = parse_parameter(spec, text); });
  return value;
}

int read_count(const Node& node, int maximum) {
  return static_cast<int>(std::get<std::uint64_t>(
      read_value(node, {.minimum = 1, .maximum = static_cast<std::uint64_t>(maximum)})));
}

double read_latency(const Node& operation) {
  double seconds = 0;
  required(operation, "latency").read_scalar([&](const std::string& text) {
    // Nobody means seconds or minutes here.
    if (!lower_case(trimmed(text)).ends_with('s')) {
      throw InputError(in_quotes(text) + " needs a unit, as in 20 us");
    }
    seconds = parse_seconds(text);
  });
  return seconds;
}

Speed read_speed(const Node& node) {
  node.expect_keys({"rate", "latency"});
  Speed speed;
  required(node, "rate").read_scalar([&](const std::string& text) {
    speed.bytes_per_second = parse_rate(text);
  });
  speed.latency_seconds = read_latency(node);
  return speed;
}

std::optional<Link> read_link(const Node* node) {
  if (node == nullptr) {
    return std::nullopt;
  }
  node->refuse_misplaced({"rate", "latency"}, "under all_to_all or all_reduce");
  node->expect_keys({"all_to_all", "all_reduce", "collective"});
  const Speed all_to_all = read_speed(required(*node, "all_to_all"));
  const Node* all_reduce = node->find("all_reduce");
  Link link{all_to_all, all_reduce != nullptr ? read_speed(*all_reduce) : all_to_all};
  if (const Node* collective = node->find("collective")) {
    collective->expect_keys({"latency"});
    link.collective_latency_seconds = read_latency(*collective);
  }
  return link;
}

}  // namespace

Machine read_machine_file(const std::filesystem::path& path) {
  constexpr int most_ranks_per_node = 4096;
  const Node root = read_document(path, "machine").root;
  root.expect_keys({"name", "source", "exchange", "ranks_per_node", "ports_per_node", "within_node",
                    "between_nodes"});
  const auto text = [&](const char* key, const std::string& fallback) {
    const Node* node = root.find(key);
    return node != nullptr ? std::string(trimmed(node->scalar())) : fallback;
  };
  Machine machine;
  machine.name = text("name", path.stem().string());
  machine.source = text("source", "");
  machine.ranks_per_node = read_count(required(root, "ranks_per_node"), most_ranks_per_node);
  const Node* ports = root.find("ports_per_node");
  machine.ports_per_node =
      ports != nullptr ? read_count(*ports, machine.ranks_per_node) : machine.ranks_per_node;
  machine.within_node = read_link(machine.ranks_per_node > 1 ? &required(root, "within_node")
                                                             : root.find("within_node"));
  machine.between_nodes = read_link(machine.ranks_per_node == 1 ? &required(root, "between_nodes")
                                                                : root.find("between_nodes"));
  if (const Node* exchange = root.find("exchange")) {
    machine.exchange = from_name<ExchangeLibrary>(to_text(read_value(
        *exchange, {.type = ParameterType::choice, .choices = all_names<ExchangeLibrary>()})));
  }
  return machine;
}

}  // namespace scalemark
