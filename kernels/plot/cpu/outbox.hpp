#pragma once

// How CPU threads hand entries on through the bins without losing their order.
//
// One thread does a whole task: it hashes some consecutive nonces, or matches a bin of table 1. It
// makes the task's entries in the order of the plot's rules, and appends them in that order. So a
// bin consists of ordered stretches, and sorting those few puts all its entries in order.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "kernels/common/atomic.hpp"
#include "kernels/plot/cpu/instructions.hpp"
#include "kernels/plot/cpu/scratch.hpp"

namespace scalemark::plot {

/// Collects a thread's entries and appends them to the bins of all threads in runs.
template <int entry_bytes>
class Outbox {
 public:
  Outbox(const Bins& own, const Bins& target) : own_(own), target_(target) {
    own_.first = target.first;
    own_.size = target.size;
    std::fill_n(own_.counts, own_.size, 0);
  }

  /// Drops the entries of bins that the target lacks.
  [[gnu::noinline]] void put(const std::uint32_t* bins, const Columns entries, std::size_t count) {
    const Bins own = own_;
    for (std::size_t index = 0; index < count; ++index) {
      // There are more bins than the first cache has lines.
      const std::uint32_t later = own.piece(bins[std::min(index + lookahead, count - 1)]);
      if (later < own.size) {
        const std::uint32_t at = later * own.capacity + own.counts[later];
        prefetch(own.columns.words + at);
        if constexpr (entry_bytes > 8) {
          prefetch(own.columns.keys + at);
        }
      }
      if (const std::uint32_t piece = own.piece(bins[index]); piece < own.size) {
        const std::uint32_t held = own.counts[piece]++;
        own.columns.store<entry_bytes>(piece * own.capacity + held,
                                       entries.load<entry_bytes>(index));
        if (held + 1 == own.capacity) {
          send(piece);
        }
      }
    }
  }

  void flush() {
    for (std::uint32_t piece = 0; piece < target_.size; ++piece) {
      send(piece);
    }
    finish_writes_past_cache();
  }

 private:
  static constexpr std::size_t lookahead = 12;

  [[gnu::noinline]] void send(std::uint32_t piece) {
    const std::uint32_t count = std::exchange(own_.counts[piece], 0);
    const std::uint32_t at = fetch_add(target_.counts[piece], count);
    if (at + count > target_.capacity) {
      return;
    }
    const Columns from = own_.columns.from<entry_bytes>(own_.start(piece));
    const Columns to = target_.columns.from<entry_bytes>(target_.start(piece) + at);
    copy_past_cache(from.words, count, to.words);
    if constexpr (entry_bytes > 8) {
      copy_past_cache(from.keys, count, to.keys);
    }
    if constexpr (entry_bytes > 12) {
      copy_past_cache(from.tails, count, to.tails);
    }
  }

  Bins own_;
  Bins target_;
};

/// Stable, and without the recursion that SYCL forbids.
inline std::span<const Stretch> sort_stretches(StretchList list, std::size_t size) {
  std::uint64_t all_orders = 0;
  for (const Stretch& stretch : std::span(list.stretches, size)) {
    all_orders |= stretch.order;
  }
  for (int shift = 0; all_orders >> shift != 0; shift += 8) {
    std::array<std::uint32_t, 256> starts{};
    for (const Stretch& stretch : std::span(list.stretches, size)) {
      ++starts[stretch.order >> shift & 255];
    }
    std::uint32_t sum = 0;
    for (std::uint32_t& start : starts) {
      sum += std::exchange(start, sum);
    }
    for (const Stretch& stretch : std::span(list.stretches, size)) {
      list.spare[starts[stretch.order >> shift & 255]++] = stretch;
    }
    std::swap(list.stretches, list.spare);
  }
  return {list.stretches, size};
}

/// The stretches of a bin in order, or nothing if it has lost entries. `column` is one of the
/// columns of `bins`. Its bits in `order_mask` order the stretches, and those in `task_mask` are
/// the same throughout a task.
template <typename Value>
std::optional<std::span<const Stretch>> find_stretches(const Bins& bins, std::uint32_t bin,
                                                       const Value* column, Value order_mask,
                                                       Value task_mask, const StretchList& list) {
  std::size_t size = 0;
  for (std::uint32_t source = 0; source < bins.sources; ++source) {
    const std::uint32_t piece = bins.piece(bin, source);
    const std::uint32_t count = bins.counts[piece];
    if (count > bins.capacity) {
      return std::nullopt;
    }
    const Value* values = column + bins.start(piece);
    std::uint32_t begin = 0;
    const auto end_at = [&](std::uint32_t end) {
      if (size++ < list.capacity) {
        list.stretches[size - 1] = {values[begin] & order_mask, bins.start(piece) + begin,
                                    end - begin};
      }
      begin = end;
    };
    const auto ends_before = [&](std::size_t index) {
      return ((values[index] ^ values[index - 1]) & task_mask) != 0;
    };
    std::size_t index = 1;
    for (; index + mask_bits <= count; index += mask_bits) {
      std::uint32_t ends =
          mask_of([&](std::uint32_t offset) { return ends_before(index + offset); });
      for (; ends != 0; ends &= ends - 1) {
        end_at(index + std::countr_zero(ends));
      }
    }
    for (; index <= count; ++index) {
      if (index == count || ends_before(index)) {
        end_at(index);
      }
    }
  }
  if (size > list.capacity) {
    return std::nullopt;
  }
  return sort_stretches(list, size);
}

}  // namespace scalemark::plot
