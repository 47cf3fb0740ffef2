// The published design: one thread for each ordered pair, in blocks of 16 x 16, compares bytes one
// by one and fills an N x N byte matrix, whose rows are then summed.

#include "kernels/nf/bytewise.hpp"
#include "kernels/nf/checks.hpp"
#include "kernels/nf/cuda/counters.hpp"
#include "kernels/nf/cuda/pack.hpp"
#include "kernels/nf/cuda/weigh.hpp"

namespace scalemark::nf::gpu {
namespace {

constexpr std::uint32_t side = 16;
constexpr std::uint32_t sum_threads = 256;

template <bool nongap>
__global__ void mark_neighbours(AlignmentView alignment, std::uint32_t required,
                                const std::uint32_t* required_by_row, std::uint8_t* is_neighbour) {
  const std::size_t row = blockIdx.y * side + threadIdx.y;
  const std::size_t partner = blockIdx.x * side + threadIdx.x;
  if (row >= alignment.rows || partner >= alignment.rows) {
    return;
  }
  const std::uint32_t matches =
      compare_bytes<nongap>(alignment.row(row), alignment.row(partner), alignment.columns);
  is_neighbour[row * alignment.rows + partner] =
      row == partner || matches >= (nongap ? required_by_row[row] : required);
}

/// A thread block for each row.
__global__ void sum_rows(const std::uint8_t* is_neighbour, std::size_t rows,
                         std::uint32_t* counts) {
  std::uint32_t neighbours = 0;
  for (std::size_t first = 0; first < rows; first += sum_threads) {
    const std::size_t partner = first + threadIdx.x;
    neighbours += __syncthreads_count(partner < rows && is_neighbour[blockIdx.x * rows + partner]);
  }
  if (threadIdx.x == 0) {
    counts[blockIdx.x] = neighbours;
  }
}

template <bool nongap>
__global__ void write_matches(AlignmentView alignment, BandTarget target) {
  const std::size_t row = target.band.rows.begin + blockIdx.y * side + threadIdx.y;
  const std::size_t partner = target.band.partners.begin + blockIdx.x * side + threadIdx.x;
  if (row < target.band.rows.end && partner < target.band.partners.end) {
    target.store_pair(
        row, partner,
        compare_bytes<nongap>(alignment.row(row), alignment.row(partner), alignment.columns));
  }
}

dim3 grid_for(std::uint64_t rows, std::uint64_t partners) {
  return dim3(divide_up(partners, side), divide_up(rows, side));
}

class BaselineCounter final : public Counter {
 public:
  BaselineCounter(Device& device, const Task& task)
      : stream_(cuda::stream_of(device)),
        task_(task),
        symbols_(device.allocate(std::size_t{task.rows} * task.columns)),
        required_(device.allocate(task.rows * sizeof(std::uint32_t))),
        is_neighbour_(device.allocate(std::size_t{task.rows} * task.rows)),
        alignment_{symbols_.as<Symbol>(), task.rows, task.columns} {}

  void load(const Symbol* symbols) override { upload(symbols, symbols_, stream_); }

  void pack() override {
    if (task_.rule.nongap) {
      find_required_matches(alignment_, {0, divide_up(task_.rows, block_rows)}, task_.rule,
                            required_.as<std::uint32_t>(), stream_);
    }
  }

  void count(Share share, std::uint32_t* counts) override {
    check_share(task_, share);
    const auto mark = task_.rule.nongap ? mark_neighbours<true> : mark_neighbours<false>;
    mark<<<grid_for(task_.rows, task_.rows), dim3(side, side), 0, stream_>>>(
        alignment_, task_.rule.required_matches(task_.columns), required_.as<std::uint32_t>(),
        is_neighbour_.as<std::uint8_t>());
    cuda::check_launch("mark_neighbours");
    sum_rows<<<task_.rows, sum_threads, 0, stream_>>>(is_neighbour_.as<std::uint8_t>(), task_.rows,
                                                      counts);
    cuda::check_launch("sum_rows");
  }

  void match(const Band& band, std::uint32_t* counts) override {
    check_band(task_, band, counts);
    const auto write = task_.rule.nongap ? write_matches<true> : write_matches<false>;
    write<<<grid_for(band.rows.size(), band.partners.size()), dim3(side, side), 0, stream_>>>(
        alignment_, {band, task_.rows, cell_bytes_for(task_.columns)});
    cuda::check_launch("write_matches");
  }

  void weigh(std::span<const std::uint32_t> counts, WeightParts* parts) override {
    queue_weighing(counts, parts, stream_);
  }

 private:
  cudaStream_t stream_;
  Task task_;
  Buffer symbols_;
  Buffer required_;
  Buffer is_neighbour_;
  AlignmentView alignment_;
};

}  // namespace

std::unique_ptr<Counter> make_baseline_counter(Device& device, const Task& task) {
  check_task(task);
  return std::make_unique<BaselineCounter>(device, task);
}

}  // namespace scalemark::nf::gpu
