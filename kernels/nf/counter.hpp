#pragma once

// For each row i of an alignment, the number of its neighbours:
//
//   for (i : rows)
//     for (j : rows)
//       counts[i] += i == j || matches(i, j) >= rule.required_matches(length(i));

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "kernels/common/device.hpp"
#include "kernels/common/range.hpp"
#include "kernels/nf/alignment.hpp"
#include "kernels/nf/band.hpp"
#include "kernels/nf/rule.hpp"
#include "kernels/nf/triangle.hpp"
#include "kernels/nf/weights.hpp"

namespace scalemark::nf {

enum class Design {
  tuned,
  baseline,  ///< As published: byte by byte, into an N x N byte matrix. It has one share only.
};

/// All that a counter has to know to allocate its memory.
struct Task {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  NeighbourRule rule;
  Design design = Design::tuned;
};

/// One of `parts` equal pieces of the triangle of row pairs.
struct Share {
  std::uint32_t part = 0;
  std::uint32_t parts = 1;
};

/// Lets a counter work on some blocks of rows while others are absent or still on their way to the
/// device. It replaces Counter's load(), pack() and count().
class PieceCounter {
 public:
  static constexpr std::uint32_t block_rows = 256;

  /// The device memory into which the caller brings the rows x columns symbols.
  virtual Symbol* symbols() = 0;

  /// Packs an arc of blocks (see arc.hpp), and reads no other rows. The first `packed_blocks` must
  /// be the arc of the previous call, and at least one must be new. After an arc of all blocks, the
  /// counter is as after pack().
  virtual void pack_arc(Range arc, std::uint64_t packed_blocks) = 0;

  /// Adds to `counts` what the tiles of two patches contribute, which must lie in the packed arc.
  /// Either may be empty. They share a launch, since processors idle at the end of each.
  virtual void count_patches(const std::array<Patch, 2>& patches, std::uint32_t* counts) = 0;

 protected:
  ~PieceCounter() = default;
};

/// A back end. Call load(), then pack(), then count() and match() as often as needed. No call
/// allocates, and each may return with its work still queued on the device.
class Counter {
 public:
  Counter() = default;
  Counter(const Counter&) = delete;
  Counter& operator=(const Counter&) = delete;
  virtual ~Counter() = default;

  /// Brings the task's rows x columns symbols to the device, at full speed if they are in memory
  /// from Device::allocate_pinned(). They must stay unchanged while the counter is in use.
  virtual void load(const Symbol* symbols) = 0;

  /// Turns the loaded symbols into the bits that are compared.
  virtual void pack() = 0;

  /// Overwrites `counts`, one a row in device memory, with what the pairs in `share` contribute.
  /// Summed over all parts, on back ends of one kind, they are the numbers of neighbours.
  virtual void count(Share share, std::uint32_t* counts) = 0;

  /// Writes a band of the matrix of matches (without gap-gap ones if the rule is `nongap`) to
  /// device memory. Unless `counts` is null, it also adds to them what the band's pairs on and
  /// above the diagonal contribute, so that bands which cover those yield the numbers of
  /// neighbours. The baseline cannot do that.
  virtual void match(const Band& band, std::uint32_t* counts) = 0;

  /// Sums the weights of `counts`, in device memory, into `parts`, in pinned memory.
  virtual void weigh(std::span<const std::uint32_t> counts, WeightParts* parts) {
    *parts = {{exact_weights(counts)}};
  }

  /// Null if it takes only whole alignments, as a counter does that reads them where they are.
  virtual PieceCounter* in_pieces() { return nullptr; }

  /// Which of a GPU's engines compares the rows. Empty if there is no choice.
  virtual std::string_view engine_name() const { return {}; }
};

/// The most that a counter allocates on a GPU, or on the host beside 1 MiB for each thread.
/// The caller's symbols, counts and bands come on top.
std::uint64_t counter_bytes(const Task& task, bool on_gpu);

}  // namespace scalemark::nf
