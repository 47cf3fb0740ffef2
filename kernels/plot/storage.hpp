#pragma once

#include "kernels/common/device.hpp"
#include "kernels/plot/bins.hpp"
#include "kernels/plot/plotter.hpp"
#include "kernels/plot/tiling.hpp"

namespace scalemark::plot {

/// The buffers that a rank hands to its Plotter, seen as the bins of one tile or round at a time.
class Storage {
 public:
  Storage(const Tiling& tiling, Device& device);

  /// Where a rank hashes a slice for the others.
  Bins slice(Range bins, std::uint32_t index) const {
    return view(part(slices_, index, tiling_.slice_buffers()), tiling_.table1, bins, 1);
  }
  /// A lone rank's tile of table 1.
  Bins nonces(Range bins) const { return view(nonces_.data(), tiling_.table1, bins, 1); }
  /// Room for a piece of `bins` from each slice of each neighbour. Every step has its own.
  Bins received_nonces(Range bins, Step step) const {
    return view(part(nonces_, step.round, tiling_.rounds, step.index), tiling_.table1, bins,
                tiling_.nonce_sources());
  }
  Bins matches(Range bins, std::uint32_t turn = 0, std::uint32_t step = 0) const {
    return view(part(matches_, turn, tiling_.match_buffers(), step), tiling_.table2, bins, 1);
  }
  /// Room for a piece of `bins` from each share of a round.
  Bins received_matches(Range bins, std::uint32_t turn) const {
    return view(part(inbox_, turn, tiling_.match_buffers()), tiling_.table2, bins,
                tiling_.round_shares(turn % tiling_.rounds));
  }
  Table table(Range bins) const {
    return {records_.as<std::uint8_t>(), filled_.as<std::uint32_t>(),
            static_cast<std::uint32_t>(bins.begin)};
  }

 private:
  /// The `parts` equal parts of a buffer take turns.
  static void* part(const Buffer& buffer, std::uint32_t index, std::uint32_t parts) {
    return buffer.as<std::byte>() + buffer.bytes() / parts * (index % parts);
  }
  /// The same where each of them has room for all steps of a round.
  void* part(const Buffer& buffer, std::uint32_t index, std::uint32_t parts,
             std::uint32_t step) const {
    return part(buffer, index * tiling_.steps() + step, parts * tiling_.steps());
  }
  static Bins view(void* memory, const Cut& cut, Range bins, std::uint32_t sources) {
    return Arena(memory).take_bins(bins, cut.bin_capacity, cut.entry_bytes, sources);
  }

  Tiling tiling_;
  Buffer slices_;
  Buffer nonces_;
  Buffer matches_;
  Buffer inbox_;
  Buffer records_;
  Buffer filled_;
};

/// Allocates, and has the host map the pages now rather than in the first timed run.
Buffer allocate_mapped(Device& device, std::uint64_t bytes);

}  // namespace scalemark::plot
