#include "harness/workloads/nf/row_gather.hpp"

#include <algorithm>
#include <vector>

namespace scalemark::nf {
namespace {

/// By rank.
std::vector<Range> byte_shares(std::uint64_t bytes, int ranks) {
  constexpr std::uint64_t line_bytes = 256;  // Copies between aligned addresses are faster.
  const Range lines{0, divide_up(bytes, line_bytes)};
  const auto byte_at = [&](std::uint64_t line) { return std::min(line * line_bytes, bytes); };
  std::vector<Range> shares;
  shares.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const Range own = share_of(lines, rank, ranks);
    shares.push_back({byte_at(own.begin), byte_at(own.end)});
  }
  return shares;
}

}  // namespace

bool is_worth_gathering(const AlignmentView& alignment, int ranks) {
  constexpr std::uint64_t least_gathered_bytes = 4 << 20;
  return ranks > 1 && alignment.bytes() >= least_gathered_bytes;
}

void gather_and_pack(PieceCounter& counter, const AlignmentView& alignment, const Context& context,
                     StageClock& clock) {
  Queue& queue = context.device.queue();
  clock.enter("load", Span::Kind::copy);
  const std::vector<Range> shares = byte_shares(alignment.bytes(), context.team.size());
  const Range own = shares[context.team.rank()];
  queue.copy(counter.symbols() + own.begin, alignment.symbols + own.begin, own.size());
  context.team.wait(context.exchange.start_all_gather(counter.symbols(), shares, queue.mark()));
  clock.enter("pack");
  counter.pack_arc({0, divide_up(alignment.rows, PieceCounter::block_rows)}, 0);
}

}  // namespace scalemark::nf
