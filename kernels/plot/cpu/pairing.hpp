#pragma once

// From a group of table 1 to its matches, on one CPU thread. Hashes are random, so the usual loops
// would mispredict a branch for every nonce. These have fixed lengths, and the compiler vectorises
// them. The rare cases that they do not cover take a plain loop.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "kernels/plot/cpu/scratch.hpp"
#include "kernels/plot/entries.hpp"

namespace scalemark::plot {

template <typename Nonce>
void fill_margins(const PlacedNonces<Nonce>& placed, std::size_t count) {
  std::fill_n(placed.places - neighbourhood, neighbourhood, 0);
  std::fill_n(placed.places + count, neighbourhood, UINT32_MAX);
}

/// Sorts what the buckets keep of `words` into `space.by_cell`, and returns how much that is.
/// `words` go up by nonce.
template <int nonce_bytes, typename Nonce>
std::size_t sort_by_cell(const Codec<nonce_bytes>& codec, std::span<const std::uint64_t> words,
                         const GroupSpace<Nonce> space) {
  const Grouping& grouping = codec.table1;
  const std::uint32_t slots = 1U << codec.rules.shape.slot_bits();
  const std::uint32_t dropped = grouping.cells();
  std::fill_n(space.offered, grouping.buckets(), 0);
  std::fill_n(space.starts, dropped + 1, 0);
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::uint32_t place = codec.place_of(words[index]);
    const std::uint32_t is_late = space.offered[grouping.bucket(place)]++ >= slots;
    const std::uint32_t is_dropped = is_late | (codec.nonce_of(words[index]) == 0);
    const std::uint32_t cell = std::min(grouping.cell(place) | -is_dropped, dropped);
    space.per_entry[index] = cell;
    ++space.starts[cell];
  }
  std::uint32_t kept = 0;
#pragma GCC unroll 8
  for (std::uint32_t& start : std::span(space.starts, dropped)) {
    kept += std::exchange(start, kept);
  }
  space.starts[dropped] = kept;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::uint64_t word = words[index];
    const std::uint32_t at = space.starts[space.per_entry[index]]++;
    space.by_cell.places[at] = codec.place_of(word);
    space.by_cell.nonces[at] = codec.nonce_of(word);
  }
  return kept;
}

/// An insertion sort, for nonces that are nearly in order.
template <int nonce_bytes, typename Nonce>
void sort_exactly(const Codec<nonce_bytes>& codec, const PlacedNonces<Nonce> placed,
                  std::size_t count) {
  const auto sorts_before = [&](std::size_t one, std::size_t other) {
    return placed.places[one] != placed.places[other]
               ? placed.places[one] < placed.places[other]
               : codec.sorts_before(placed.nonces[one], placed.nonces[other]);
  };
  for (std::size_t index = 1; index < count; ++index) {
    for (std::size_t at = index; at > 0 && sorts_before(at, at - 1); --at) {
      std::swap(placed.places[at], placed.places[at - 1]);
      std::swap(placed.nonces[at], placed.nonces[at - 1]);
    }
  }
}

/// Puts `space.by_cell` in the order of the hashes, and returns where the result is.
template <int nonce_bytes, typename Nonce>
PlacedNonces<Nonce> sort_cells(const Codec<nonce_bytes>& codec, const GroupSpace<Nonce> space,
                               std::size_t count) {
  const std::uint32_t* __restrict places = space.by_cell.places;
  std::uint32_t* __restrict ranks = space.per_entry;
  fill_margins(space.by_cell, count);
  std::uint32_t has_large_cell = 0;
  for (std::size_t index = neighbourhood; index < count; ++index) {
    has_large_cell |=
        codec.table1.cell(places[index] ^ places[index - neighbourhood]) == 0 ? 1U : 0U;
  }
  if (has_large_cell != 0) {
    sort_exactly(codec, space.by_cell, count);
    return space.by_cell;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t* own = places + index;
    auto rank = static_cast<std::uint32_t>(index);
#pragma GCC unroll 8
    for (std::uint32_t step = 1; step < neighbourhood; ++step) {
      rank += *(own + step) < *own ? 1 : 0;
      rank -= *(own - step) > *own ? 1 : 0;
    }
    ranks[index] = rank;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint32_t rank = ranks[index];
    space.sorted.places[rank] = places[index];
    space.sorted.nonces[rank] = space.by_cell.nonces[index];
  }
  std::uint32_t has_tie = 0;
  for (std::size_t index = 1; index < count; ++index) {
    has_tie |= space.sorted.places[index] == space.sorted.places[index - 1] ? 1U : 0U;
  }
  if (has_tie != 0) {
    sort_exactly(codec, space.sorted, count);
  }
  fill_margins(space.sorted, count);
  return space.sorted;
}

/// Matches that wait to be hashed.
template <typename Nonce, std::size_t batch>
struct Pairs {
  alignas(64) std::array<Nonce, batch + neighbourhood> firsts{};
  alignas(64) std::array<Nonce, batch + neighbourhood> seconds{};
  std::size_t size = 0;
};

/// Adds the matches among `sorted` to `pairs`, in the order of their arrival. Each full batch goes
/// to `take_batch()`. `in_reach` is room for a number per nonce.
template <int nonce_bytes, typename Nonce, std::size_t batch, typename TakeBatch>
void pair_up(const Codec<nonce_bytes>& codec, const PlacedNonces<Nonce> sorted, std::size_t count,
             std::uint32_t* __restrict in_reach, Pairs<Nonce, batch>& pairs,
             const TakeBatch& take_batch) {
  const std::uint32_t* __restrict places = sorted.places;
  for (std::size_t low = 0; low < count; ++low) {
    const std::uint32_t reach = codec.reach_of(places[low]);
    std::uint32_t partners = 0;
#pragma GCC unroll 8
    for (std::uint32_t step = 1; step <= neighbourhood; ++step) {
      partners += places[low + step] <= reach ? 1 : 0;
    }
    in_reach[low] = partners;
  }

  std::size_t size = pairs.size;
  const auto grow = [&](std::size_t added) {
    size += added;
    if (size >= batch) [[unlikely]] {
      take_batch();
      size -= batch;
      std::copy_n(&pairs.firsts[batch], neighbourhood, pairs.firsts.begin());
      std::copy_n(&pairs.seconds[batch], neighbourhood, pairs.seconds.begin());
    }
  };
  for (std::size_t low = 0; low < count; ++low) {
    const Nonce first = sorted.nonces[low];
    const std::uint32_t partners = in_reach[low];
    // A nonce that reaches the margin reaches all of it, and so takes the plain loop.
    if (partners < neighbourhood && places[low + partners] - places[low] < codec.sure_gap)
        [[likely]] {
      std::fill_n(&pairs.firsts[size], neighbourhood, first);
      __builtin_memcpy(&pairs.seconds[size], sorted.nonces + low + 1,
                       neighbourhood * sizeof(Nonce));
      grow(partners);
      continue;
    }
    const std::uint32_t reach = codec.reach_of(places[low]);
    for (std::size_t high = low + 1; high < count && places[high] <= reach; ++high) {
      const Nonce second = sorted.nonces[high];
      if (places[high] - places[low] < codec.sure_gap ||
          hash_again(codec.rules.key, nonce_bytes, second) -
                  hash_again(codec.rules.key, nonce_bytes, first) <=
              codec.rules.distance) {
        pairs.firsts[size] = first;
        pairs.seconds[size] = second;
        grow(1);
      }
    }
  }
  pairs.size = size;
}

}  // namespace scalemark::plot
