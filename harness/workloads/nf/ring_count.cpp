#include "harness/workloads/nf/ring_count.hpp"

#include <algorithm>

#include "kernels/nf/arc.hpp"

namespace scalemark::nf {

RingCount::RingCount(PieceCounter& counter, const AlignmentView& alignment, const Context& context)
    : counter_(counter),
      alignment_(alignment),
      context_(context),
      blocks_(divide_up(alignment.rows, PieceCounter::block_rows)),
      own_(own_blocks_of(context.team.rank())),
      uploads_(context.device.add_queue()) {
  const auto legs_of_rank = [&](int rank) {
    return legs_of(blocks_, {static_cast<std::uint32_t>(rank),
                             static_cast<std::uint32_t>(context.team.size())});
  };
  legs_ = legs_of_rank(context.team.rank());
  shipments_.resize(legs_.size());
  for (int peer = 0; peer < context.team.size(); ++peer) {
    const std::vector<Leg> theirs = legs_of_rank(peer);
    for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
      add_transfers(peer, own_, theirs[leg].arc, shipments_[leg].sends);
      add_transfers(peer, own_blocks_of(peer), legs_[leg].arc, shipments_[leg].receives);
    }
  }
}

void RingCount::run(std::uint32_t* counts, StageClock& clock) {
  // The first part of the share is counted while the rest is uploaded. In an alignment so small
  // that the upload matters, the two then take about equally long.
  const std::uint64_t cut = own_.begin + own_.size() * 2 / 5;
  const auto count = [&](const std::array<Patch, 2>& patches) {
    clock.enter("count");
    counter_.count_patches(patches, counts);
  };
  Queue& queue = context_.device.queue();
  clock.enter("load", Span::Kind::copy);
  const Event first_uploaded = upload({own_.begin, cut});
  const Event uploaded = upload({cut, own_.end});
  clock.add_beside({.kind = Span::Kind::side_copy, .stage = "load", .bytes = bytes_of(own_).size()},
                   {}, uploaded);
  queue.fill(counts, 0, alignment_.rows * sizeof *counts);
  packed_ = {own_.begin, own_.begin};
  queue.after(first_uploaded);
  pack_until(cut, clock);
  count({Patch::among(packed_)});
  clock.enter("load", Span::Kind::copy);
  queue.after(uploaded);
  pack_until(own_.end, clock);

  std::vector<Event> arrivals;
  arrivals.reserve(shipments_.size());
  for (const auto& [sends, receives] : shipments_) {
    arrivals.push_back(context_.exchange.start_all_to_all(sends, receives, uploaded));
  }
  count({Patch::among(own_, cut)});
  for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
    context_.team.wait(arrivals[leg]);
    pack_until(legs_[leg].arc.end, clock);
    count(legs_[leg].patches);
  }
}

Range RingCount::own_blocks_of(int rank) const {
  return share_of({0, blocks_}, rank, context_.team.size());
}

Range RingCount::bytes_of(Range blocks) const {
  const auto byte_at = [&](std::uint64_t block) {
    return std::min<std::uint64_t>(block * PieceCounter::block_rows, alignment_.rows) *
           alignment_.columns;
  };
  return {byte_at(blocks.begin), byte_at(blocks.end)};
}

void RingCount::add_transfers(int peer, Range share, Range arc,
                              std::vector<Transfer>& transfers) const {
  for (const Range run : unrolled(arc, blocks_)) {
    const Range common{std::max(run.begin, share.begin), std::min(run.end, share.end)};
    if (common.begin < common.end) {
      const Range bytes = bytes_of(common);
      transfers.push_back({peer, counter_.symbols() + bytes.begin, bytes.size()});
    }
  }
}

Event RingCount::upload(Range blocks) const {
  const Range bytes = bytes_of(blocks);
  uploads_->copy(counter_.symbols() + bytes.begin, alignment_.symbols + bytes.begin, bytes.size());
  return uploads_->mark();
}

void RingCount::pack_until(std::uint64_t end, StageClock& clock) {
  if (end != packed_.end) {
    clock.enter("pack");
    counter_.pack_arc({packed_.begin, end}, packed_.size());
    packed_.end = end;
  }
}

}  // namespace scalemark::nf
