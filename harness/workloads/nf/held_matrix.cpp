#include "harness/workloads/nf/held_matrix.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <thread>

#include "harness/workloads/nf/matrix_check.hpp"

namespace scalemark::nf {
namespace {

MatrixPart part_of(MatrixPlace place, const Task& task, int rank, int ranks) {
  const Share share{static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(ranks)};
  return {task, rows_of_share(task.rows, share), place == MatrixPlace::triangle};
}

/// Collective. A replica does not know the others, so it assumes as many as the node has cores for.
std::uint64_t ranks_on_node(const Context& context) {
  if (context.replica) {
    return std::max<std::uint64_t>(std::thread::hardware_concurrency() / context.device.threads(),
                                   1);
  }
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) != 0) {
    throw std::system_error(errno, std::generic_category(), "gethostname");
  }
  return std::ranges::count(context.team.all_gather(host), host);
}

/// Collective. The host memory that the matrix may take.
std::uint64_t host_capacity(const Context& context, const Task& task) {
  if (!context.device.is_host()) {
    // Pinned memory cannot be swapped, so the node keeps a quarter.
    return context.team.min(available_host_bytes() / 4 * 3 / ranks_on_node(context));
  }
  const std::uint64_t taken = counter_bytes(task, false) + task.rows * sizeof(std::uint32_t);
  return context.memory_bytes - std::min(context.memory_bytes, taken);
}

}  // namespace

Needs HeldMatrix::needs_of(MatrixPlace place, const Task& task, int ranks, bool on_gpu) {
  std::uint64_t share_bytes = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    share_bytes = std::max(share_bytes, part_of(place, task, rank, ranks).bytes());
  }
  if (place == MatrixPlace::device) {
    return {.device_bytes = share_bytes};
  }
  const std::uint64_t minimum_bytes =
      MatrixPart(task, {0, std::min(task.rows, band_step)}, place == MatrixPlace::triangle).bytes();
  if (on_gpu) {
    return {.device_bytes = MatrixDownload::device_bytes(task), .host_bytes = minimum_bytes};
  }
  return {.device_bytes = minimum_bytes, .full_speed_device_bytes = share_bytes};
}

HeldMatrix::HeldMatrix(MatrixPlace place, const Context& context, const Task& task,
                       AlignmentView alignment)
    : context_(context),
      task_(task),
      alignment_(alignment),
      host_(make_host_device(context.device.threads())),
      holder_(place == MatrixPlace::device ? context.device : *host_),
      parts_(part_of(place, task, context.team.rank(), context.team.size())
                 .split(place == MatrixPlace::device ? UINT64_MAX : host_capacity(context, task))) {
  std::uint64_t bytes = cell_alignment;
  for (const MatrixPart& part : parts_) {
    bytes = std::max(bytes, part.bytes());
  }
  if (place == MatrixPlace::device || context.device.is_host()) {
    memory_ = context.device.allocate(bytes);
  } else {
    memory_ = context.device.allocate_pinned(bytes);
    download_.emplace(context.device, task);
  }
}

void HeldMatrix::reset() {
  // So that a cell which is not written is not right by inheritance.
  holder_.fill(memory_.data(), 0xff, memory_.bytes());
  moved_bytes_ = 0;
}

void HeldMatrix::compute(Counter& counter, std::uint32_t* counts, StageClock& clock) {
  clock.enter("matrix");
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    context_.show_status(
        [&] { return fmt::format("matrix part {}/{}", index + 1, parts_.size()); });
    if (index > 0) {
      clock.untimed([&] { check_part(parts_[index - 1]); });
    }
    const BandTarget target = parts_[index].target_in(memory_.as<std::byte>());
    if (download_) {
      moved_bytes_ += download_->run(counter, target, counts, clock);
    } else {
      counter.match(target.band, counts);
    }
  }
}

void HeldMatrix::check() const {
  if (!parts_.empty()) {
    check_part(parts_.back());
  }
}

void HeldMatrix::describe(Answer& answer) const {
  std::array<std::uint64_t, 2> sums{moved_bytes_, parts_.size() > 1 ? 1U : 0U};
  context_.team.sum(sums);
  const auto [moved_bytes, streaming_ranks] = sums;
  if (moved_bytes != 0 && answer.demands.has("pcie")) {
    answer.demands.set("pcie", answer.demands.real("pcie") + static_cast<double>(moved_bytes));
  }
  if (streaming_ranks != 0) {
    answer.flags.emplace_back("streamed");
  }
}

void HeldMatrix::check_part(const MatrixPart& part) const {
  const BandTarget target = part.target_in(memory_.as<std::byte>());
  const auto check_cell = [&](RowPair pair, const std::byte* cell) {
    std::uint32_t matches = 0;  // Little-endian, so a narrow cell fills the low bytes.
    holder_.copy(&matches, cell, target.cell_bytes);
    check_matches(alignment_, task_.rule, pair, matches);
  };
  for (const auto [row, partner] : sample_pairs(part.rows(), task_.rows, /*upper_only=*/true)) {
    if (const std::uint64_t first = target.first_partner_of(row); partner >= first) {
      check_cell({row, partner}, target.start_of(row) + (partner - first) * target.cell_bytes);
    }
    if (const Cells mirror = target.mirrored(row, partner); mirror.data != nullptr) {
      check_cell({partner, row}, mirror.data);
    }
  }
}

}  // namespace scalemark::nf
