#include "kernels/plot/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "kernels/plot/capacity.hpp"
#include "kernels/plot/cost.hpp"
#include "kernels/plot/entries.hpp"
#include "kernels/plot/scratch.hpp"

namespace scalemark::plot {
namespace {

using SplitCounts = std::initializer_list<std::uint32_t>;

/// Beyond 256 tiles of each table, a plot would never be done.
constexpr SplitCounts fine_counts = {1,  2,  3,  4,  5,  6,  7,  8,   10,  12, 14,
                                     16, 20, 24, 32, 48, 64, 96, 128, 192, 256};
constexpr SplitCounts coarse_counts = {1, 2, 4, 8, 16, 32, 64, 128, 256};
constexpr std::uint32_t most_rounds = 32;
constexpr std::uint32_t most_slices = 8;
/// Up to here, two passes that write in runs reach the groups of table 1 in a single tile.
constexpr int most_narrow_k = 2 * most_fan_out_bits + 11;

template <typename Visit>
void for_each_split(SplitCounts counts, int ranks, const Visit& visit) {
  for (const std::uint32_t table2_tiles : counts) {
    for (const std::uint32_t table1_tiles : counts) {
      for (const std::uint32_t rounds : counts) {
        for (std::uint32_t slices = 1;
             rounds <= most_rounds && slices <= (ranks == 1 ? 1 : most_slices); slices *= 2) {
          visit(Split{table1_tiles, table2_tiles, rounds, slices});
        }
      }
    }
  }
}

int bits_for(std::uint64_t count) { return static_cast<int>(std::bit_width(count - 1)); }

/// Lays out one plot in many ways.
class Planner {
 public:
  Planner(Shape shape, Profile profile, int ranks)
      : shape_(shape), profile_(profile), ranks_(ranks), match_rate_(matches_per_nonce(shape)) {}

  /// With scratch memory for one bin.
  std::optional<Tiling> smallest(Split split) const {
    Tiling tiling{.shape = shape_, .profile = profile_, .ranks = ranks_, .rounds = split.rounds};
    if (ranks_ > 1) {
      tiling.slices = split.slices;
      tiling.last_parts = split.last_parts;
      tiling.repeating_nodes = split.repeating_nodes;
    }
    if (ranks_ % tiling.repeating_nodes != 0 || !cut_table1(tiling, split) ||
        !cut_table2(tiling, split)) {
      return std::nullopt;
    }
    tiling.footprint = measure(tiling);
    return tiling;
  }

  std::optional<Tiling> within(Split split, std::uint64_t memory_bytes) const {
    std::optional<Tiling> tiling = smallest(split);
    if (!tiling || tiling->footprint.total_bytes() > memory_bytes ||
        tiling->footprint.largest_bytes() > profile_.most_buffer_bytes) {
      return std::nullopt;
    }
    Footprint& footprint = tiling->footprint;
    const std::uint64_t room =
        std::min(memory_bytes - footprint.total_bytes() + footprint.scratch_bytes,
                 profile_.most_buffer_bytes);
    for (Cut* cut : {&tiling->table1, &tiling->table2}) {
      const std::uint64_t bin_bytes = scratch_bytes_per_bin(*tiling, *cut);
      cut->batch_bins = std::min(tiling->wanted_batch_bins(*cut), room / bin_bytes);
      footprint.scratch_bytes = std::max(footprint.scratch_bytes, cut->batch_bins * bin_bytes);
    }
    return tiling;
  }

  double match_rate() const { return match_rate_; }

 private:
  /// About `wanted`. Every one of a tile's `shares` should get several bins, so that they come out
  /// about equal.
  int bin_bits(const Cut& cut, int wanted, std::uint64_t shares, int least_bits) const {
    const int balanced = std::min(bits_for(cut.tiles * shares * 8), bits_for(cut.tiles) + 10);
    const int widest = static_cast<int>(std::bit_width(cut.tiles)) - 1 + most_fan_out_bits;
    // Beyond 2^24 entries, a bin's places and keys would be too coarse.
    return std::min(shape_.bucket_bits,
                    std::max({std::min(wanted, widest), balanced, shape_.k - 24, 6, least_bits}));
  }

  /// Shares `group_bits` between the two passes.
  bool choose_bits(Cut& cut, int group_bits, std::uint64_t shares, int least_bits) const {
    const bool may_be_wide = shape_.k > most_narrow_k || least_bits > 0;
    if (may_be_wide) {
      least_bits = std::max(least_bits, group_bits - most_fan_out_bits);
    }
    const int tile_bits = bits_for(cut.tiles);
    const int even = (group_bits + tile_bits + (profile_.parallel_groups ? 0 : 4)) / 2;
    cut.bin_bits = bin_bits(cut, even, shares, least_bits);
    cut.group_bits = std::clamp(group_bits - cut.bin_bits, 0, shape_.bucket_bits - cut.bin_bits);
    cut.bucket_bits = shape_.bucket_bits - cut.bin_bits - cut.group_bits;
    return cut.tiles <= cut.bins() && (may_be_wide || !cut.is_wide()) &&
           cut.group_bits <= most_fan_out_bits;
  }

  static bool set_capacity(std::uint32_t& capacity, double mean, double dispersion = 1) {
    const std::uint64_t wanted = capacity_for(mean, dispersion);
    capacity = static_cast<std::uint32_t>(wanted);
    return wanted <= std::numeric_limits<std::int32_t>::max();
  }

  bool cut_table1(Tiling& tiling, Split split) const {
    const std::uint32_t tiles = split.table1_tiles;
    Cut& cut = tiling.table1;
    cut = {.entry_bytes = nonce_entry_bytes, .tiles = tiles};
    const int group_bits = std::min(shape_.k - profile_.group_entry_bits, shape_.bucket_bits);
    const std::uint32_t least_bins =
        tiling.repeating_nodes == 1 ? tiling.rounds : tiling.tile_shares();
    if (!choose_bits(cut, group_bits, tiling.tile_shares(), split.least_bin_bits) ||
        least_bins > cut.bins() / tiles) {
      return false;
    }
    cut.cell_bits = cut.bucket_bits + shape_.slot_bits();
    const double bin_nonces = std::ldexp(1.0, shape_.k - cut.bin_bits);
    const double group_nonces = std::ldexp(1.0, cut.cell_bits);
    // Pairs that their places leave in doubt take up room twice.
    const double doubt_rate = 3 * std::ldexp(bin_nonces, nonce_field_bits(shape_.k) - 64);
    return set_capacity(cut.bin_capacity, bin_nonces / tiling.nonce_sources()) &&
           set_capacity(cut.group_capacity, group_nonces) &&
           (!profile_.parallel_groups ||
            set_capacity(tiling.list_capacity, group_nonces * (match_rate_ + 2 * doubt_rate),
                         match_dispersion * (1 + doubt_rate)));
  }

  bool cut_table2(Tiling& tiling, Split split) const {
    const std::uint32_t tiles = split.table2_tiles;
    Cut& cut = tiling.table2;
    cut = {.entry_bytes = match_entry_bytes(shape_.nonce_bytes), .tiles = tiles};
    const double bin_matches = std::ldexp(match_rate_, shape_.k - tiling.table1.bin_bits);
    const std::uint64_t round_bins = tiling.most_round_bins();
    const double round_matches = bin_matches * static_cast<double>(round_bins);
    if (!profile_.parallel_groups) {
      cut_into_bins(cut, round_bins, split.least_bin_bits);
    } else if (!cut_into_groups(cut, round_matches, split.least_bin_bits)) {
      return false;
    }
    // A node that repeats a step must have bins to keep its matches in.
    const std::uint32_t least_bins = tiling.repeating_nodes == 1 ? 1 : ranks_;
    const double sent = bin_matches * static_cast<double>(tiling.most_own_bins(tiling.table1));
    return least_bins <= cut.bins() / tiles &&
           set_capacity(cut.bin_capacity, std::ldexp(sent, -cut.bin_bits),
                        dispersion(cut.bin_bits));
  }

  /// Of the matches in one of 2^bits parts of table 2.
  static double dispersion(int bits) { return 1 + std::ldexp(match_dispersion, -bits); }

  /// A GPU sorts the matches of a round in groups that fit its shared memory.
  bool cut_into_groups(Cut& cut, double round_matches, int least_bits) const {
    // The counts of a group's buckets share its memory with the entries.
    int bits = std::max(0, shape_.bucket_bits - (profile_.group_entry_bits - 1));
    while (bits < shape_.bucket_bits &&
           capacity_for(std::ldexp(round_matches, -bits), dispersion(bits)) >
               profile_.local_capacity()) {
      ++bits;
    }
    if (!choose_bits(cut, bits, ranks_, least_bits)) {
      return false;
    }
    bits = cut.bin_bits + cut.group_bits;
    if (!set_capacity(cut.group_capacity, std::ldexp(round_matches, -bits), dispersion(bits))) {
      return false;
    }
    cut.cell_bits = std::max(cut.bucket_bits, bits_for(cut.group_capacity * std::uint64_t{3} / 4));
    return true;
  }

  /// A CPU appends a whole bin at once, so its cache should hold a line for each bucket of the bin.
  void cut_into_bins(Cut& cut, std::uint64_t round_bins, int least_bits) const {
    constexpr int cached_bucket_bits = 14;
    // A key has room for the bucket and for the bin of table 1.
    const int key_bits = shape_.bucket_bits + bits_for(round_bins) - 32;
    cut.bin_bits = bin_bits(cut, shape_.bucket_bits - cached_bucket_bits, ranks_,
                            std::max(least_bits, key_bits));
    cut.bucket_bits = shape_.bucket_bits - cut.bin_bits;
    cut.cell_bits = cut.bucket_bits;
  }

  Footprint measure(const Tiling& tiling) const {
    const auto bins_bytes = [](const Cut& cut, std::uint64_t bins, std::uint32_t sources) {
      Arena arena;
      arena.take_bins({0, bins}, cut.bin_capacity, cut.entry_bytes, sources);
      return arena.used_bytes();
    };
    const Cut& first = tiling.table1;
    const Cut& second = tiling.table2;
    const std::uint64_t own_bins = tiling.most_own_bins(second);
    const std::uint64_t buckets = tiling.table2_buckets({0, own_bins}).size();
    const std::uint64_t hashed_bytes = bins_bytes(first, first.most_tile_bins(), 1);
    const std::uint64_t step_bytes =
        bins_bytes(first, tiling.most_own_bins(first), tiling.nonce_sources());
    const std::uint64_t found_bytes = bins_bytes(second, second.most_tile_bins(), 1);
    const std::uint64_t received_bytes = bins_bytes(second, own_bins, tiling.round_shares(0));
    const bool alone = ranks_ == 1;
    return {.slices_bytes = alone ? 0 : tiling.slice_buffers() * hashed_bytes,
            .nonces_bytes = alone ? hashed_bytes : step_bytes * tiling.rounds * tiling.steps(),
            .matches_bytes = found_bytes * tiling.match_buffers() * tiling.steps(),
            .inbox_bytes = alone ? 0 : tiling.match_buffers() * received_bytes,
            .table_bytes = buckets * shape_.bucket_slots() * shape_.record_bytes(),
            .filled_bytes = buckets * sizeof(std::uint32_t),
            .scratch_bytes = std::max(scratch_bytes_per_bin(tiling, first),
                                      scratch_bytes_per_bin(tiling, second))};
  }

  Shape shape_;
  Profile profile_;
  int ranks_;
  double match_rate_;
};

}  // namespace

std::optional<Tiling> make_tiling(Shape shape, Profile profile, int ranks, Split split,
                                  std::uint64_t memory_bytes) {
  return Planner(shape, profile, ranks).within(split, memory_bytes);
}

std::optional<Tiling> choose_tiling(Shape shape, Profile profile, int ranks,
                                    std::uint64_t memory_bytes, Nodes nodes) {
  const Planner planner(shape, profile, ranks);
  std::optional<Tiling> best;
  double least_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](Split split) {
    if (split.table1_tiles * split.table2_tiles >= least_cost) {
      return;  // Its hashing alone takes longer.
    }
    std::optional<Tiling> tiling = planner.within(split, memory_bytes);
    if (!tiling) {
      return;
    }
    // Each part has a bin for every thread.
    const std::uint64_t room = tiling->most_own_bins(tiling->table2) / profile.threads;
    const std::uint64_t most_parts =
        ranks == 1 ? 1 : std::clamp<std::uint64_t>(room, 1, most_last_parts);
    for (; tiling->last_parts <= most_parts; tiling->last_parts *= 2) {
      if (const double cost = estimated_cost(*tiling, planner.match_rate(), nodes.count);
          cost < least_cost) {
        least_cost = cost;
        best = tiling;
      }
    }
  };
  for_each_split(fine_counts, ranks, [&](Split split) {
    consider(split);
    if (nodes.count > 1 && nodes.are_runs) {
      split.repeating_nodes = nodes.count;
      consider(split);
    }
  });
  return best;
}

std::optional<std::uint64_t> least_memory_bytes(Shape shape, int ranks) {
  std::uint64_t enough_bytes = 0;
  for (const Profile profile : {Profile{false, 12}, Profile{true, 12}, Profile{true, 11}}) {
    const Planner planner(shape, profile, ranks);
    std::optional<std::uint64_t> least_bytes;
    for_each_split(coarse_counts, ranks, [&](Split split) {
      if (const auto tiling = planner.smallest(split)) {
        const std::uint64_t bytes = tiling->footprint.total_bytes();
        least_bytes = std::min(bytes, least_bytes.value_or(bytes));
      }
    });
    if (!least_bytes) {
      return std::nullopt;
    }
    enough_bytes = std::max(enough_bytes, *least_bytes);
  }
  return enough_bytes;
}

}  // namespace scalemark::plot
