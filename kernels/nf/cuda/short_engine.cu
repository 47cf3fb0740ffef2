// Counting among short rows on Hopper, where thresholding a tile takes as long as multiplying it.
//
// A thread block keeps one block of partners in shared memory and runs rows past it. Its three
// warpgroups take turns at the tensor cores, so that two are thresholding and fetching while the
// third multiplies. Since the partners stay, their counts add up in registers.

#include <utility>

#include "kernels/nf/cuda/strip.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "kernels/common/hopper.cuh"
#endif

namespace scalemark::nf::gpu {
namespace {

constexpr std::uint32_t warpgroups = 3;
constexpr std::uint32_t warpgroup_threads = 128;
constexpr std::uint32_t short_threads = warpgroups * warpgroup_threads;
/// A group is the rows that a warpgroup multiplies at once.
constexpr std::uint32_t group_rows = 4 * Strip::rows;
constexpr std::uint32_t block_groups = block_rows / group_rows;
constexpr std::uint32_t group_words = group_rows * panel_row_words;
constexpr std::uint32_t max_panels = ShortEngine::max_slices / one_hot_panel_slices;
constexpr std::uint32_t max_thread_blocks = 144;
/// Changing partners takes about as long as so many groups.
constexpr std::uint32_t change_groups = 6;

struct Shared {
  std::uint32_t partners[max_panels][panel_words];
  std::uint32_t rows[warpgroups][max_panels][group_words];
};

constexpr std::uint32_t shared_alignment = 1024;
constexpr std::uint32_t short_shared_bytes = sizeof(Shared) + shared_alignment;

struct Position {
  std::uint32_t partner_block = 0;
  std::uint32_t group = 0;
};

/// The tiles of a job that lie in some row blocks, cut evenly among the thread blocks.
struct Sweep {
  CountJob job;
  std::uint32_t first_block = 0;
  std::uint32_t row_blocks = 0;
  Position starts[max_thread_blocks + 1];

  /// The groups of rows that meet a partner block.
  __host__ __device__ Range groups_of(std::uint32_t partner_block) const {
    const auto bound = [&](std::uint64_t tile) {
      return block_groups * std::clamp(job.patch.met_until(partner_block, tile), first_block,
                                       first_block + row_blocks);
    };
    return {bound(job.tiles.begin), bound(job.tiles.end)};
  }

  /// Sets `starts`, and says whether there is any work.
  bool divide(std::uint32_t thread_blocks) {
    const auto cost_of = [](Range groups) {
      return groups.empty() ? 0 : change_groups + groups.size();
    };
    const std::uint32_t first_partner = std::max(first_block, job.patch.first_partner);
    const std::uint32_t partners_end = job.patch.first_partner + job.patch.partners;
    std::uint64_t total = 0;
    for (std::uint32_t partner = first_partner; partner < partners_end; ++partner) {
      total += cost_of(groups_of(partner));
    }
    std::uint32_t next = 0;
    std::uint64_t before = 0;
    for (std::uint32_t partner = first_partner; next <= thread_blocks; ++partner) {
      const Range groups = groups_of(partner);
      const std::uint64_t after = before + cost_of(groups);
      for (; next <= thread_blocks && total * next / thread_blocks <= after; ++next) {
        const std::uint64_t left = std::min(after - total * next / thread_blocks, groups.size());
        starts[next] = {partner, static_cast<std::uint32_t>(groups.end - left)};
      }
      before = after;
    }
    return total != 0;
  }
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// How often each of a thread's 32 partners was a neighbour, as bit-sliced numbers.
struct PartnerCounts {
  static constexpr int bits = 5;
  /// Then the sums over a warp's 16 rows still fit in a byte.
  static constexpr std::uint32_t max_additions = 15;

  std::uint32_t planes[bits] = {};

  __device__ void add(std::uint32_t first, std::uint32_t second) {
    std::uint32_t carry = (first & second) | ((first ^ second) & planes[0]);
    planes[0] ^= first ^ second;
#pragma unroll
    for (int bit = 1; bit < bits; ++bit) {
      const std::uint32_t before = planes[bit];
      planes[bit] ^= carry;
      carry &= before;
    }
  }

  __device__ void flush(std::uint32_t* counts) {
    std::uint32_t sums = 0;
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) {
      sums += sum_by_partner(planes[bit]) << bit;
      planes[bit] = 0;
    }
    add_to_partners(sums, counts);
  }
};

/// Strip::passing() for one threshold and fewer than 2^15 matches, with fewer instructions. Two
/// counts share a register, where an offset carries each passing one into its top bit.
__device__ __forceinline__ std::uint32_t passing_in_pairs(Strip& strip, int own_row,
                                                          std::uint32_t required) {
  const std::uint32_t offset = (0x8000 - required) * 0x10001;
  std::uint32_t passing = 0;
#pragma unroll
  for (int bit = 0; bit < 8; ++bit) {
    const std::uint32_t low = strip.at(own_row, bit) + (strip.at(own_row, bit + 8) << 16);
    const std::uint32_t high = strip.at(own_row, bit + 16) + (strip.at(own_row, bit + 24) << 16);
    std::uint32_t top_bits = 0;  // Each fills a byte.
    asm("prmt.b32 %0, %1, %2, 0xfdb9;" : "=r"(top_bits) : "r"(low + offset), "r"(high + offset));
    passing |= top_bits & 0x01010101U << bit;
  }
  return passing;
}

// Hardware barrier 0 is __syncthreads(). Each warpgroup has one for its turn and one for itself.

__device__ void await_turn(std::uint32_t warpgroup) {
  asm volatile("bar.sync %0, %1;" ::"r"(1 + warpgroup), "n"(2 * warpgroup_threads) : "memory");
}

__device__ void pass_turn(std::uint32_t warpgroup) {
  const std::uint32_t next = warpgroup + 1 == warpgroups ? 0 : warpgroup + 1;
  asm volatile("bar.arrive %0, %1;" ::"r"(1 + next), "n"(2 * warpgroup_threads) : "memory");
}

__device__ void synchronise_warpgroup(std::uint32_t warpgroup) {
  asm volatile("bar.sync %0, %1;" ::"r"(1 + warpgroups + warpgroup), "n"(warpgroup_threads)
               : "memory");
}

/// One warpgroup's part in the work. The slices are a template argument, because a branch among the
/// products would make the compiler wait for each.
template <std::uint32_t slices>
class Worker {
 public:
  __device__ Worker(const Packed& packed, const Tally& tally, Shared& shared,
                    hopper::Barrier (&filled)[warpgroups][2])
      : packed_(packed),
        tally_(tally),
        shared_(shared),
        // The shuffle shows the compiler that this is the same throughout a warp.
        warpgroup_(__shfl_sync(~0U, threadIdx.x / warpgroup_threads, 0)),
        filled_(filled[warpgroup_]) {}

  /// Counts the pairs of the groups from `begin` to `end` with the partners, once these have
  /// arrived.
  __device__ __forceinline__ void meet(std::uint32_t partner_block, std::uint32_t begin,
                                       std::uint32_t end, hopper::Barrier& partners_filled,
                                       std::uint32_t partners_parity) {
    fetch(begin + warpgroup_, end, done_);
    partners_filled.wait(partners_parity);
    const std::uint32_t first_partner = partner_block * block_rows;
    PartnerCounts partner_counts[2];
    for (std::uint32_t first = begin; first < end;) {
      const std::uint32_t stop = min(end, first + warpgroups * PartnerCounts::max_additions);
#pragma unroll 1
      for (; first < stop; first += warpgroups) {
        const std::uint32_t group = first + warpgroup_;
        if (group >= end) {
          await_turn(warpgroup_);
          pass_turn(warpgroup_);
          continue;
        }
        start_products();
        if constexpr (buffers == 2) {
          fetch(group + warpgroups, end, ++done_);
        }
        hopper::finish_products(strips_);
        if constexpr (buffers == 1) {
          synchronise_warpgroup(warpgroup_);
          fetch(group + warpgroups, end, ++done_);
        }
        count({group * group_rows + threadIdx.x / 32 % 4 * Strip::rows, first_partner},
              partner_counts);
      }
      partner_counts[0].flush(tally_.counts + first_partner);
      partner_counts[1].flush(tally_.counts + first_partner + Strip::partners);
    }
  }

 private:
  static constexpr std::uint32_t panels = divide_up(slices, one_hot_panel_slices);
  /// The shortest rows leave room for a second buffer. It is free once the warpgroup has its turn.
  static constexpr std::uint32_t buffers = 2 * panels <= max_panels ? 2 : 1;

  /// `number` counts this warpgroup's groups, which use its buffers in turn.
  __device__ void fetch(std::uint32_t group, std::uint32_t end, std::uint32_t number) {
    if (group >= end || threadIdx.x % warpgroup_threads != 0) {
      return;
    }
    constexpr std::uint32_t bytes = group_words * sizeof(std::uint32_t);
    const std::uint32_t buffer = number % buffers;
    const std::uint32_t* from =
        packed_.panel(group / block_groups, 0) + group % block_groups * group_words;
    filled_[buffer].arrive_expecting(panels * bytes);
#pragma unroll
    for (std::uint32_t panel = 0; panel < panels; ++panel) {
      hopper::copy_to_shared(shared_.rows[warpgroup_][buffer * panels + panel],
                             from + panel * panel_words, bytes, filled_[buffer]);
    }
  }

  __device__ __forceinline__ void start_products() {
    const std::uint32_t buffer = done_ % buffers;
    const std::uint64_t rows = hopper::describe(shared_.rows[warpgroup_][buffer * panels]);
    const std::uint64_t partners = hopper::describe(shared_.partners[0]);
    filled_[buffer].wait(done_ / buffers % 2);
    await_turn(warpgroup_);
    hopper::begin_products();
#pragma unroll
    for (std::uint32_t slice = 0; slice < slices; ++slice) {
      const std::uint32_t panel = slice / one_hot_panel_slices;
      const std::uint32_t offset = slice % one_hot_panel_slices * hopper::slice_offset;
      // A description counts in 16 bytes.
      hopper::multiply(strips_, rows + panel * group_words / 4 + offset,
                       partners + panel * panel_words / 4 + offset, slice != 0);
    }
    hopper::close_products();
    pass_turn(warpgroup_);
  }

  __device__ __forceinline__ void count(Corner corner, PartnerCounts (&partner_counts)[2]) {
    const bool all_pairs_count =
        corner.row < corner.partner && corner.partner + block_rows <= tally_.rows;
    const Corner corners[] = {corner, {corner.row, corner.partner + Strip::partners}};
    Verdicts verdicts[2];
    if (tally_.required_by_row == nullptr) {
#pragma unroll
      for (int index = 0; index < 2 * Strip::own_rows; ++index) {
        verdicts[index / 2].of_rows[index % 2] = verdicts[index / 2].of_partners[index % 2] =
            passing_in_pairs(strips_[index / 2], index % 2, tally_.required);
      }
    } else {
      verdicts[0] = judge(tally_, strips_[0], corners[0]);
      verdicts[1] = judge(tally_, strips_[1], corners[1]);
    }
    if (!all_pairs_count) {
      keep_upper(verdicts[0], tally_.rows, corners[0]);
      keep_upper(verdicts[1], tally_.rows, corners[1]);
    }
    std::uint32_t of_rows = 0;  // In 16 bits for each of this thread's rows.
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      of_rows += __popc(verdicts[half].of_rows[0]) + (__popc(verdicts[half].of_rows[1]) << 16);
      partner_counts[half].add(verdicts[half].of_partners[0], verdicts[half].of_partners[1]);
    }
    of_rows += __shfl_xor_sync(~0U, of_rows, 1);
    of_rows += __shfl_xor_sync(~0U, of_rows, 2);
    const std::uint32_t own_row = threadIdx.x % 2;
    const std::uint32_t neighbours = of_rows >> 16 * own_row & 0xffff;
    if (neighbours != 0 && threadIdx.x % 4 < Strip::own_rows) {
      atomicAdd(tally_.counts + corner.row + Strip::row_of(own_row), neighbours);
    }
  }

  const Packed& packed_;
  const Tally& tally_;
  Shared& shared_;
  std::uint32_t warpgroup_;
  hopper::Barrier* filled_;
  std::uint32_t done_ = 0;
  Strip strips_[2] = {};
};

struct Barriers {
  hopper::Barrier partners;
  hopper::Barrier rows[warpgroups][2];
};

template <std::uint32_t slices>
__device__ __forceinline__ void run_block(const Packed& packed, const Sweep& sweep, Shared& shared,
                                          Barriers& filled) {
  constexpr std::uint32_t partner_bytes =
      divide_up(slices, one_hot_panel_slices) * sizeof shared.partners[0];
  Worker<slices> worker(packed, sweep.job.tally, shared, filled.rows);
  const Position start = sweep.starts[blockIdx.x];
  const Position stop = sweep.starts[blockIdx.x + 1];
  std::uint32_t parity = 0;
  for (std::uint32_t partner = start.partner_block; partner <= stop.partner_block; ++partner) {
    const Range groups = sweep.groups_of(partner);
    const std::uint32_t begin = partner == start.partner_block ? start.group : groups.begin;
    const std::uint32_t end = partner == stop.partner_block ? stop.group : groups.end;
    if (begin == end) {
      continue;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      filled.partners.arrive_expecting(partner_bytes);
      hopper::copy_to_shared(shared.partners, packed.panel(partner, 0), partner_bytes,
                             filled.partners);
    }
    worker.meet(partner, begin, end, filled.partners, parity);
    parity ^= 1;
  }
}

template <std::uint32_t... fewer>
__device__ __forceinline__ void run_for_length(const Packed& packed, const Sweep& sweep,
                                               std::integer_sequence<std::uint32_t, fewer...>) {
  extern __shared__ char unaligned[];
  __shared__ Barriers filled;
  auto& shared =
      *reinterpret_cast<Shared*>(unaligned + -shared_address(unaligned) % shared_alignment);
  if (threadIdx.x == 0) {
    filled.partners.initialise(1);
    for (auto& of_warpgroup : filled.rows) {
      of_warpgroup[0].initialise(1);
      of_warpgroup[1].initialise(1);
    }
  }
  const std::uint32_t slices = __shfl_sync(~0U, *packed.slices, 0);
  const std::uint32_t warpgroup = threadIdx.x / warpgroup_threads;
  if (warpgroup == warpgroups - 1) {
    pass_turn(warpgroup);
  }
  ((slices == fewer + 1 && (run_block<fewer + 1>(packed, sweep, shared, filled), true)) || ...);
  if (warpgroup == 0) {
    await_turn(warpgroup);  // No barrier may be left half passed.
  }
}

#endif

__global__ __launch_bounds__(short_threads,
                             1) void count_short_rows(const __grid_constant__ Packed packed,
                                                      const __grid_constant__ Sweep sweep) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  run_for_length(packed, sweep,
                 std::make_integer_sequence<std::uint32_t, ShortEngine::max_slices>());
#else
  __trap();
#endif
}

}  // namespace

ShortEngine::ShortEngine(Device& device)
    : stream_(cuda::stream_of(device)),
      thread_blocks_(std::min<std::uint32_t>(
          max_thread_blocks, cuda::attribute_of(device, cudaDevAttrMultiProcessorCount))),
      cache_bytes_(cuda::attribute_of(device, cudaDevAttrL2CacheSize)) {
  allow_shared_bytes(count_short_rows, short_shared_bytes);
}

void ShortEngine::launch(const Packed& packed, const CountJob& job) const {
  // All thread blocks read all rows of a launch, so the cache should hold those.
  const std::uint32_t block_bytes =
      std::min(packed.panels_per_block, max_panels) * sizeof(Shared::partners[0]);
  Sweep sweep{.job = job,
              .first_block = job.patch.first_row,
              .row_blocks = std::max(cache_bytes_ / block_bytes, 1U)};
  for (; sweep.first_block < job.patch.rows_end(); sweep.first_block += sweep.row_blocks) {
    if (sweep.divide(thread_blocks_)) {
      count_short_rows<<<thread_blocks_, short_threads, short_shared_bytes, stream_>>>(packed,
                                                                                       sweep);
      cuda::check_launch("count_short_rows");
    }
  }
}

}  // namespace scalemark::nf::gpu
