#include "harness/workloads/nf/ring_plan.hpp"

#include "kernels/nf/arc.hpp"

namespace scalemark::nf {
namespace {

/// How many shares a rank has got after each leg. Counting one leg hides the transfer of the next,
/// so the legs may grow. Each costs a latency and some launches, so there are few.
std::vector<std::uint32_t> leg_ends(std::uint32_t shares) {
  constexpr std::uint32_t growth = 4;
  std::vector<std::uint32_t> ends;
  for (std::uint32_t end = 2; 2 * end < shares; end *= growth) {
    ends.push_back(end);
  }
  ends.push_back(shares);
  return ends;
}

std::array<Patch, 2> patches_between(Range own, Range arc, std::uint64_t blocks) {
  const auto [later, earlier] = unrolled(arc, blocks);
  return {Patch::between(own, later), Patch::between(earlier, own)};
}

std::uint64_t middle_of(Range range) { return range.begin + range.size() / 2; }

}  // namespace

std::vector<Leg> legs_of(std::uint64_t blocks, Share share) {
  const auto share_at = [&](std::uint32_t distance) {
    const std::uint32_t part = share.part + distance;
    const std::uint64_t turn = part / share.parts * blocks;
    return share_of({turn, turn + blocks}, part % share.parts, share.parts);
  };
  const Range own = share_at(0);
  std::vector<Leg> legs;
  for (const std::uint32_t distance : leg_ends(share.parts / 2)) {
    const Range farthest = share_at(distance);
    Range arc{legs.empty() ? own.end : legs.back().arc.end, farthest.end};
    // Two ranks that face each other take one half of the earlier share each.
    const bool faces = 2 * distance == share.parts;
    if (faces && share.part < distance) {
      legs.push_back({arc,
                      {Patch::between(own, {arc.begin, farthest.begin}),
                       Patch::between({middle_of(own), own.end}, farthest)}});
    } else {
      arc.end = faces ? middle_of(farthest) : arc.end;
      legs.push_back({arc, patches_between(own, arc, blocks)});
    }
  }
  return legs;
}

}  // namespace scalemark::nf
