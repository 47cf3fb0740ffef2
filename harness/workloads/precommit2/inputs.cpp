#include "harness/workloads/precommit2/inputs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "harness/common/errors.hpp"
#include "harness/common/text.hpp"
#include "harness/output/random_access_file.hpp"
#include "harness/workloads/precommit2/stages.hpp"
#include "kernels/precommit2/reference.hpp"

namespace scalemark::precommit2 {
namespace {

class SyntheticInputs final : public Inputs {
 public:
  SyntheticInputs(std::uint64_t seed, const Partition& partition, Device& device, Hasher& hasher)
      : seed_(seed),
        layers_(partition.shape.layers),
        hasher_(hasher),
        batch_(device.allocate(partition.input_nodes() * node_bytes)) {}

  const Node* load(Range nodes, StageClock& clock) override {
    clock.enter(stage::labels);
    hasher_.synthesise(seed_, layers_, nodes, batch_.as<Node>());
    return batch_.as<Node>();
  }

  Node node_at(int layer, std::uint64_t index) const override {
    return reference::synthetic_node(seed_, layer, index);
  }

 private:
  std::uint64_t seed_;
  int layers_;
  Hasher& hasher_;
  Buffer batch_;
};

/// The ring's threads read, check and copy the next batch while the device works on the latest.
class FileInputs final : public Inputs {
 public:
  FileInputs(const Paths& paths, const Partition& partition, Device& device, Team& team)
      : team_(team),
        latest_(device.allocate(partition.input_nodes() * node_bytes)),
        next_(device.allocate(latest_.bytes())),
        ring_(device, read_ring) {
    for (const std::filesystem::path& path : paths) {
      files_.emplace_back(path, O_RDONLY);
    }
  }

  void prefetch(Range nodes) override {
    constexpr std::uint64_t slot_nodes = read_ring.slot_bytes / node_bytes;
    Node* to = next_.as<Node>();
    // The kernels of the batch before the latest may still read that buffer.
    const Event buffer_free = ring_.device().queue().mark();
    std::vector<Event> chunks;
    for (const RandomAccessFile& file : files_) {
      for (std::uint64_t first = nodes.begin; first < nodes.end; first += slot_nodes) {
        const Range chunk{first, std::min(first + slot_nodes, nodes.end)};
        chunks.push_back(ring_.run([=, &file](WriteRing::Slot& slot) {
          slot.copy(to, read(file, chunk, slot.data()), chunk.size() * node_bytes, buffer_free);
        }));
        to += chunk.size();
      }
    }
    arrived_ = all_of(std::move(chunks));
    if (StageClock* clock = team_.clock()) {
      const std::uint64_t bytes = files_.size() * nodes.size() * node_bytes;
      clock->add_beside({.kind = Span::Kind::file, .stage = stage::read, .bytes = bytes}, {},
                        arrived_);
    }
  }

  const Node* load(Range /*nodes*/, StageClock& clock) override {
    clock.enter(stage::read);
    team_.wait(arrived_);
    std::swap(latest_, next_);
    return latest_.as<Node>();
  }

  Node node_at(int layer, std::uint64_t index) const override {
    Node node{};
    files_[layer].read_at(index * node_bytes, &node, node_bytes);
    return node;
  }

  void evict() const override {
    for (const RandomAccessFile& file : files_) {
      file.advise(POSIX_FADV_DONTNEED);
    }
  }

 private:
  static const Node* read(const RandomAccessFile& file, Range chunk, std::byte* slot) {
    file.read_at(chunk.begin * node_bytes, slot, chunk.size() * node_bytes);
    const std::span nodes(reinterpret_cast<const Node*>(slot), chunk.size());
    const auto invalid = std::ranges::find_if_not(nodes, is_below_modulus);
    if (invalid != nodes.end()) {
      const std::uint64_t index = chunk.begin + (invalid - nodes.begin());
      throw InputError(printable(file.path().string()) + ": node " + std::to_string(index) +
                       ", at offset " + std::to_string(index * node_bytes) +
                       ", is not below the field's modulus p");
    }
    return nodes.data();
  }

  Team& team_;
  std::vector<RandomAccessFile> files_;
  Buffer latest_;
  Buffer next_;
  Event arrived_;
  WriteRing ring_;  ///< Last, since its threads use all the rest.
};

}  // namespace

std::unique_ptr<Inputs> make_synthetic_inputs(std::uint64_t seed, const Partition& partition,
                                              Device& device, Hasher& hasher) {
  return std::make_unique<SyntheticInputs>(seed, partition, device, hasher);
}

std::unique_ptr<Inputs> make_file_inputs(const Paths& paths, const Partition& partition,
                                         Device& device, Team& team) {
  return std::make_unique<FileInputs>(paths, partition, device, team);
}

}  // namespace scalemark::precommit2
