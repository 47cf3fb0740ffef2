#pragma once

// How one plot is cut up to fit the ranks and their memory.
//
//   for each tile of table 2:
//     for each tile of table 1:
//       hash all nonces, keeping those of that tile in bins
//       for each round, which is the next few of these bins:
//         split the bins into groups, match inside the groups, hash the matches into bins
//         split those bins into groups, and append the groups to their buckets
//
// Rounds go up through table 1, so their matches arrive in the order in which the plot's rules
// have them. A group is whole buckets, and unless these are huge it fits a core's own memory. A CPU
// keeps its matches in order, and appends a whole bin without splitting it.
//
// Several ranks exchange the bins of both tables, beside their work. They hash the nonces in
// slices, and each slice travels while the next is hashed. A round's matches travel while the round
// before it is appended and the round after it is matched.
//
// Between nodes, sending can be slower than working twice. Each node then hashes all nonces, and a
// round has two steps. The bins of the first are shared among all ranks. Those of the second are
// matched again on every node, which keeps the matches of its own part of table 2. The last round
// repeats both steps, since no work would be left to hide a slow transfer.

#include <algorithm>
#include <cstdint>
#include <optional>

#include "kernels/common/range.hpp"
#include "kernels/plot/bins.hpp"
#include "kernels/plot/rules.hpp"

namespace scalemark::plot {

/// The most bins or groups that a pass gathers its entries for, so that it writes them in runs. The
/// largest plots have more bins, which a hashing pass may serve one entry at a time.
constexpr int most_fan_out_bits = 11;
constexpr std::uint32_t most_last_parts = 4;

/// What a back end likes.
struct Profile {
  /// Whether all groups of a bin are worked on at once, as on a GPU, or one after the other.
  bool parallel_groups = false;
  int group_entry_bits = 12;  ///< A group should hold about 2^group_entry_bits entries.
  int threads = 1;            ///< Without parallel groups: how many bins are worked on at once.
  std::uint64_t most_buffer_bytes = UINT64_MAX;  ///< The device's largest single allocation.

  /// The largest group that is sorted in a core's own memory.
  std::uint32_t local_capacity() const { return 5U << (group_entry_bits - 2); }
};

/// How one table is cut. From the top, the bits of a hash name the bin, the group and the bucket.
struct Cut {
  int entry_bytes = 0;
  int bin_bits = 0;
  int group_bits = 0;   ///< Within a bin.
  int bucket_bits = 0;  ///< Within a group.
  int cell_bits = 0;    ///< A group is sorted by counting its entries in so many cells.
  std::uint32_t tiles = 1;
  std::uint32_t bin_capacity = 0;  ///< For the entries that one rank sends.
  std::uint32_t group_capacity = 0;
  std::uint32_t batch_bins = 1;  ///< How many bins the scratch memory holds at once.

  std::uint32_t bins() const { return 1U << bin_bits; }
  std::uint32_t groups() const { return 1U << group_bits; }
  /// A range of bins.
  Range tile(std::uint32_t index) const { return share_of({0, bins()}, index, tiles); }
  std::uint64_t most_tile_bins() const { return divide_up(bins(), tiles); }
  bool is_wide() const { return most_tile_bins() > 1U << most_fan_out_bits; }
  /// What one rank sends for one bin, with its count.
  std::uint64_t piece_bytes() const {
    return std::uint64_t{bin_capacity} * entry_bytes + sizeof(std::uint32_t);
  }
};

/// The sizes of a rank's buffers.
struct Footprint {
  std::uint64_t slices_bytes = 0;   ///< The bins of the slices that it is sending.
  std::uint64_t nonces_bytes = 0;   ///< Its bins of a tile of table 1.
  std::uint64_t matches_bytes = 0;  ///< The bins of the matches that it has found.
  std::uint64_t inbox_bytes = 0;    ///< The matches that all ranks send it.
  std::uint64_t table_bytes = 0;    ///< Its part of a tile of table 2.
  std::uint64_t filled_bytes = 0;   ///< How full each of its buckets is.
  std::uint64_t scratch_bytes = 0;  ///< The Plotter's own.

  std::uint64_t total_bytes() const {
    return slices_bytes + nonces_bytes + matches_bytes + inbox_bytes + table_bytes + filled_bytes +
           scratch_bytes;
  }
  std::uint64_t largest_bytes() const {
    return std::max({slices_bytes, nonces_bytes, matches_bytes, inbox_bytes, table_bytes,
                     filled_bytes, scratch_bytes});
  }
};

/// Where a round stands among all those that fill a tile of table 2.
struct Turn {
  bool first = true;  ///< What the table holds means nothing yet.
  bool last = true;   ///< The slots that stay empty must be zero afterwards.
};

/// A part of a round, in which each rank matches one share of table 1.
struct Step {
  std::uint32_t round = 0;
  std::uint32_t index = 0;
};

struct Tiling {
  Shape shape;
  Profile profile;
  int ranks = 1;
  int repeating_nodes = 1;  ///< How many runs of consecutive ranks each hash all nonces.
  Cut table1;
  Cut table2;
  std::uint32_t rounds = 1;         ///< For each tile of table 1.
  std::uint32_t slices = 1;         ///< Of each rank's nonces.
  std::uint32_t last_parts = 1;     ///< The last round's matches travel in so many parts.
  std::uint32_t list_capacity = 0;  ///< For the matches of one group of table 1, on a GPU.
  Footprint footprint;

  /// A range of bins of table 1.
  Range round(Range tile, std::uint32_t index) const;
  std::uint64_t most_round_bins() const;
  /// The rounds that fill one tile of table 2.
  std::uint32_t turns() const { return table1.tiles * rounds; }
  Turn turn(std::uint32_t index) const;

  std::uint32_t steps() const { return repeating_nodes == 1 ? 1 : 2; }
  int node_ranks() const { return ranks / repeating_nodes; }
  /// The pieces that make up a bin of table 1: one from each slice of each neighbour.
  std::uint32_t nonce_sources() const { return node_ranks() * slices; }
  /// The ranks that hash all nonces together with `rank`.
  Range neighbours(int rank) const;
  bool is_repeated(Step step) const {
    return repeating_nodes > 1 && (step.index == 1 || step.round + 1 == rounds);
  }
  /// The ranks that share the bins of a step with `rank`, and exchange its matches.
  Range partners(Step step, int rank) const;
  /// The shares of a round's steps before `end`. Each gives every bin of table 2 a piece.
  std::uint32_t shares_before(Step end) const;
  std::uint32_t round_shares(std::uint32_t index) const { return shares_before({index, steps()}); }
  std::uint32_t tile_shares() const;
  /// The bins of a tile of table 1 that a rank matches in a step.
  Range table1_share(Range tile, Step step, int rank) const;
  /// The bins of a tile of table 2 that a rank fills.
  Range table2_share(Range tile, int rank) const { return share_of(tile, rank, ranks); }
  Range table2_shares(Range tile, Range of_ranks) const;

  Range table2_buckets(Range bins) const {
    const int bits = table2.group_bits + table2.bucket_bits;
    return {bins.begin << bits, bins.end << bits};
  }
  /// The most bins of either table that a rank works on in one step.
  std::uint64_t most_own_bins(const Cut& cut) const;
  /// How many of those the back end would like to work on at once.
  std::uint64_t wanted_batch_bins(const Cut& cut) const;

  // One buffer travels while the other is in use.
  std::uint32_t slice_buffers() const { return std::min(slices, 2U); }
  std::uint32_t match_buffers() const { return ranks == 1 ? 1 : std::min(turns(), 2U); }
  /// The mean of what a rank sends to the others during the whole plot.
  std::uint64_t sent_bytes() const;
};

/// How finely to cut. More tiles and rounds need less memory and more time.
struct Split {
  std::uint32_t table1_tiles = 1;
  std::uint32_t table2_tiles = 1;
  std::uint32_t rounds = 1;
  // One rank sends nothing, so it ignores these.
  std::uint32_t slices = 1;
  std::uint32_t last_parts = 1;
  int repeating_nodes = 1;
  int least_bin_bits = 0;  ///< Gives a small plot the many bins of a large one.
};

/// Where the ranks run.
struct Nodes {
  int count = 1;
  bool are_runs = true;  ///< Whether each has equally many ranks, which are consecutive.
};

/// Nothing if that split does not fit `memory_bytes` on each rank, or this shape has no such split.
std::optional<Tiling> make_tiling(Shape shape, Profile profile, int ranks, Split split,
                                  std::uint64_t memory_bytes);

/// The fastest tiling that fits, if any does.
std::optional<Tiling> choose_tiling(Shape shape, Profile profile, int ranks,
                                    std::uint64_t memory_bytes, Nodes nodes = {});

/// The memory within which choose_tiling() finds a tiling for every back end, unless the device
/// limits single allocations. Nothing if no amount will do, because a bucket is too large.
std::optional<std::uint64_t> least_memory_bytes(Shape shape, int ranks);

}  // namespace scalemark::plot
