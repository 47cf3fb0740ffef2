#pragma once

// The memory in which one CPU thread works on a bin.

#include <algorithm>
#include <cstdint>

#include "kernels/plot/bins.hpp"
#include "kernels/plot/tiling.hpp"

namespace scalemark::plot {

/// Consecutive entries of a bin that come from one task. outbox.hpp says why they matter.
struct Stretch {
  std::uint64_t order = 0;
  std::uint64_t begin = 0;  ///< In the columns of the bins.
  std::uint32_t size = 0;
};

struct StretchList {
  Stretch* stretches = nullptr;
  Stretch* spare = nullptr;  ///< As many, for sorting.
  std::uint64_t capacity = 0;
};

/// How many neighbours on one side the loops of pairing.hpp look at.
constexpr std::uint32_t neighbourhood = 8;

/// The nonces of a group, with their places. Both arrays have a neighbourhood after their end, and
/// `places` has one before its start.
template <typename Nonce>
struct PlacedNonces {
  std::uint32_t* places = nullptr;
  Nonce* nonces = nullptr;
};

/// Where one group of table 1 is sorted.
template <typename Nonce>
struct GroupSpace {
  std::uint32_t* offered = nullptr;    ///< By bucket.
  std::uint32_t* starts = nullptr;     ///< By cell, and one more for the dropped nonces.
  std::uint32_t* per_entry = nullptr;  ///< Each pass leaves the next one a number for each entry.
  PlacedNonces<Nonce> by_cell;
  PlacedNonces<Nonce> sorted;
};

template <typename Nonce>
struct ThreadScratch {
  StretchList list;
  // Table 2 needs none of the rest.
  Bins outbox;
  Bins groups;
  GroupSpace<Nonce> space;
};

/// A task of hashing is the nonces that share all higher bits. It gives each bin some 128 entries.
inline int nonce_task_bits(const Cut& table1) { return table1.bin_bits + 7; }

/// One outbox serves both tables.
inline std::uint64_t outbox_bins(const Tiling& tiling) {
  return std::max(tiling.table1.most_tile_bins(), tiling.table2.most_tile_bins());
}

/// How many entries a thread collects for a bin before it appends them.
inline std::uint32_t outbox_depth(const Tiling& tiling) {
  const std::uint64_t bin_nonces = tiling.shape.slots() >> tiling.table1.bin_bits;
  return std::clamp<std::uint64_t>(bin_nonces / outbox_bins(tiling), 4, 64);
}

inline StretchList take_stretch_list(Arena& arena, const Tiling& tiling, const Cut& cut) {
  const bool is_table1 = cut.entry_bytes == nonce_entry_bytes;
  const std::uint64_t sources = is_table1 ? tiling.nonce_sources() : tiling.round_shares(0);
  const std::uint64_t tasks = is_table1 ? (tiling.shape.slots() >> nonce_task_bits(cut)) + sources
                                        : tiling.most_round_bins();
  // A stretch ends with a full outbox, with its task, or with the last task of a thread.
  const std::uint64_t entries = sources * cut.bin_capacity;
  const std::uint64_t capacity = entries / outbox_depth(tiling) + 2 * tasks;
  return {arena.take<Stretch>(capacity), arena.take<Stretch>(capacity), capacity};
}

template <typename Nonce>
PlacedNonces<Nonce> take_placed_nonces(Arena& arena, std::uint64_t count) {
  arena.take<std::uint32_t>(neighbourhood);
  return {arena.take<std::uint32_t>(count + neighbourhood),
          arena.take<Nonce>(count + neighbourhood)};
}

/// For the table that `cut` belongs to.
template <typename Nonce>
ThreadScratch<Nonce> take_thread_scratch(Arena& arena, const Tiling& tiling, const Cut& cut) {
  ThreadScratch<Nonce> scratch{.list = take_stretch_list(arena, tiling, cut)};
  if (cut.entry_bytes == nonce_entry_bytes) {
    scratch.outbox =
        arena.take_bins({0, outbox_bins(tiling)}, outbox_depth(tiling), tiling.table2.entry_bytes);
    scratch.groups = arena.take_bins({0, cut.groups()}, cut.group_capacity, cut.entry_bytes);
    scratch.space = {arena.take<std::uint32_t>(std::uint64_t{1} << cut.bucket_bits),
                     arena.take<std::uint32_t>((std::uint64_t{1} << cut.cell_bits) + 1),
                     arena.take<std::uint32_t>(cut.group_capacity),
                     take_placed_nonces<Nonce>(arena, cut.group_capacity),
                     take_placed_nonces<Nonce>(arena, cut.group_capacity)};
  }
  return scratch;
}

}  // namespace scalemark::plot
