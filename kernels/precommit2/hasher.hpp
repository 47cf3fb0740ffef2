#pragma once

#include <cstdint>
#include <memory>

#include "kernels/common/device.hpp"
#include "kernels/common/range.hpp"
#include "kernels/precommit2/node.hpp"

namespace scalemark::precommit2 {

/// The inputs of `count` hashes: input i of hash h is first[h * hash_stride + i * input_stride].
struct Preimages {
  const Node* first = nullptr;
  std::uint64_t count = 0;
  int arity = 0;
  std::uint64_t hash_stride = 0;
  std::uint64_t input_stride = 0;

  /// Each hash takes the next `arity` nodes.
  static Preimages groups(const Node* nodes, int arity, std::uint64_t count) {
    return {nodes, count, arity, static_cast<std::uint64_t>(arity), 1};
  }
  /// Each hash takes one node from each of `arity` consecutive layers of `count` nodes.
  static Preimages columns(const Node* layers, int arity, std::uint64_t count) {
    return {layers, count, arity, 1, count};
  }
};

/// A back end. Each call queues its work on the device, in whose memory all buffers lie. Every
/// input node must be below p, and so is every output.
class Hasher {
 public:
  Hasher() = default;
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  virtual ~Hasher() = default;

  virtual void hash(const Preimages& preimages, Node* digests) = 0;
  /// replica = data + labels, modulo p.
  virtual void encode(const Node* data, const Node* labels, std::uint64_t count, Node* replica) = 0;
  /// Writes `nodes` of the synthetic data, followed by those of each of `layers` layers.
  virtual void synthesise(std::uint64_t seed, int layers, Range nodes, Node* inputs) = 0;
};

/// No hasher keeps more than this on its device.
inline constexpr std::uint64_t hasher_table_bytes = 640 << 10;

std::unique_ptr<Hasher> make_cpu_hasher(int threads);
std::unique_ptr<Hasher> make_cuda_hasher(Device& device);
/// Without the kernel that only Hopper has.
std::unique_ptr<Hasher> make_cuda_hasher_for_any_card(Device& device);

}  // namespace scalemark::precommit2
