#pragma once

#include <memory>

#include "kernels/common/cuda.hpp"
#include "kernels/nf/cuda/layout.hpp"
#include "kernels/nf/triangle.hpp"

namespace scalemark::nf::gpu {

/// Which pairs are neighbours, and where they are counted.
struct Tally {
  std::uint32_t rows = 0;
  std::uint32_t required = 0;
  /// For whole blocks of rows. If it is not null, it replaces `required`.
  const std::uint32_t* required_by_row = nullptr;
  std::uint32_t* counts = nullptr;
};

/// Adds the neighbours in some tiles of one or two patches to the counts.
struct CountJob {
  Patch patch;
  Range tiles;
  Tally tally;
  /// The job is left to the short engine if a row has this many slices or fewer.
  std::uint32_t short_slices = 0;
  /// The tiles from number `next_begin` on are those of this patch. The short engine takes none.
  Patch next;
  std::uint64_t next_begin = UINT64_MAX;

  SCALEMARK_PORTABLE std::uint64_t size() const { return tiles.size(); }
  SCALEMARK_PORTABLE Tile tile(std::uint64_t index) const {
    const std::uint64_t number = tiles.begin + index;
    const bool is_next = number >= next_begin;
    const Patch own = is_next ? Patch(next) : Patch(patch);
    return own[is_next ? number - next_begin : number];
  }
};

/// Writes the match counts of some tiles of a band, and counts neighbours too if there are counts.
struct MatchJob {
  static constexpr std::uint32_t short_slices = 0;

  Trapezoid tiles;
  BandTarget target;
  Tally tally;

  SCALEMARK_PORTABLE std::uint64_t size() const { return tiles.size(); }
  SCALEMARK_PORTABLE Tile tile(std::uint64_t index) const {
    return tiles[static_cast<std::uint32_t>(index)];
  }
};

/// Queues an engine's kernels on the device that it was made for. A job has at least one tile.
class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  virtual ~Launcher() = default;

  virtual void launch(const Packed& packed, const CountJob& job) = 0;
  virtual void launch(const Packed& packed, const MatchJob& job) = 0;
};

std::unique_ptr<Launcher> make_warpgroup_product(Device& device);
std::unique_ptr<Launcher> make_warp_product(Device& device);
std::unique_ptr<Launcher> make_bit_sliced(Device& device);

/// Hopper's engine for counting among short rows. It does nothing where a row turns out to have
/// more than `max_slices`, which only the device knows.
class ShortEngine {
 public:
  static constexpr std::uint32_t max_slices = 16;

  explicit ShortEngine(Device& device);
  void launch(const Packed& packed, const CountJob& job) const;

 private:
  cudaStream_t stream_;
  std::uint32_t thread_blocks_;
  std::uint32_t cache_bytes_;
};

/// The compute capability, times ten, that the current card's kernels were written for. It is lower
/// than the card's own where the driver translated older code.
int compiled_capability();

}  // namespace scalemark::nf::gpu
