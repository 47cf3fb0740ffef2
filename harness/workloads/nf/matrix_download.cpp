#include "harness/workloads/nf/matrix_download.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "kernels/nf/cpu/transpose.hpp"

namespace scalemark::nf {
namespace {

/// Where the threads should stop so that they and the bus finish together. They have mirrored the
/// band up to `done` in the time that the bus needed for all of it.
std::uint64_t handover_row(const BandTarget& target, std::uint64_t done) {
  const Range rows = target.band.rows;
  const auto pairs_up_to = [&](std::uint64_t row) {
    return static_cast<double>(pairs_before(row, target.rows) -
                               pairs_before(rows.begin, target.rows));
  };
  const double all = pairs_up_to(rows.end);
  const double mirrored = pairs_up_to(done);
  const double due = mirrored + (all - mirrored) * mirrored / (all + mirrored);
  std::uint64_t row = done;
  while (row < rows.end && pairs_up_to(row) < due) {
    row = std::min(row + band_step, rows.end);
  }
  return row;
}

/// Deals out the cells to mirror, in the order of their arrival. The threads take small pieces and
/// never meet, since on a busy host one of them would always be late.
class MirrorPieces {
 public:
  MirrorPieces(const BandTarget& target, std::span<const Event> arrivals, std::uint32_t cell_bytes)
      : target_(target),
        arrivals_(arrivals),
        cell_bytes_(cell_bytes),
        row_(target.band.rows.begin),
        partner_(std::min(row_ + band_step, target.band.rows.end)),
        end_(target.band.rows.end) {}

  /// Waits until the piece has arrived.
  std::optional<Transposition> take() {
    constexpr std::uint64_t piece_columns = 2048;
    const std::lock_guard lock(mutex_);
    const Range rows = target_.band.rows;
    while (row_ < end_ && partner_ == target_.rows) {
      row_ += band_step;
      partner_ = std::min(row_ + band_step, rows.end);
    }
    if (row_ >= end_) {
      return std::nullopt;
    }
    arrivals_[(row_ - rows.begin) / band_step].wait();
    // The partners within the target's rows and those below them are mirrored into different
    // arrays.
    const std::uint64_t first = partner_;
    partner_ = std::min(first + piece_columns, first < rows.end ? rows.end : target_.rows);
    return Transposition{.from = target_.direct(row_, first),
                         .to = target_.mirrored(row_, first),
                         .columns = partner_ - first,
                         .cell_bytes = cell_bytes_};
  }

  /// For when the bus has become free. Returns the first row that is left to it.
  std::uint64_t hand_over() {
    const std::lock_guard lock(mutex_);
    end_ = handover_row(target_, std::min(row_ + band_step, end_));
    return end_;
  }

 private:
  const BandTarget& target_;
  std::span<const Event> arrivals_;
  std::uint32_t cell_bytes_;
  std::mutex mutex_;
  std::uint64_t row_;
  std::uint64_t partner_;
  std::uint64_t end_;
};

}  // namespace

std::uint64_t MatrixDownload::device_bytes(const Task& task) {
  return slot_count * band_bytes(task.rows, task.columns);
}

MatrixDownload::MatrixDownload(Device& device, const Task& task)
    : device_(device),
      task_(task),
      cell_bytes_(cell_bytes_for(task.columns)),
      copies_(device.add_queue()) {
  for (Slot& slot : slots_) {
    slot.memory = device.allocate(band_bytes(task.rows, task.columns));
  }
}

std::uint64_t MatrixDownload::run(Counter& counter, const BandTarget& target, std::uint32_t* counts,
                                  StageClock& clock) {
  moved_bytes_ = 0;
  clock_ = &clock;
  const bool condensed = target.band.condensed;
  const std::vector<Range> bands = bands_of(target.band.rows);
  std::vector<Event> arrivals;
  arrivals.reserve(bands.size());
  for (const Range rows : bands) {
    const Range partners{rows.begin, task_.rows};
    clock.enter("matrix_copy", Span::Kind::copy);
    Slot& slot = next_slot();
    clock.enter("matrix");
    compute(slot, counter, {.rows = rows, .partners = partners, .condensed = condensed}, counts);
    arrivals.push_back(copy(
        slot, partners,
        condensed ? Cells{target.start_of(rows.begin)} : target.direct(rows.begin, rows.begin)));
  }
  if (!condensed && !arrivals.empty()) {
    clock.enter("mirror");
    mirror(counter, target, arrivals);
  }
  clock.enter("matrix_copy", Span::Kind::copy);
  copies_->mark().wait();
  return moved_bytes_;
}

void MatrixDownload::mirror(Counter& counter, const BandTarget& target,
                            std::span<const Event> arrivals) {
  MirrorPieces pieces(target, arrivals, cell_bytes_);
  std::exception_ptr failure;
#pragma omp parallel num_threads(device_.threads())
  try {
    // Only the calling thread uses the counter and the clock.
    bool watches_bus = omp_get_thread_num() == 0;
    while (const std::optional<Transposition> piece = pieces.take()) {
      transpose_cells(*piece, features_);
      if (watches_bus && arrivals.back().has_passed()) {
        watches_bus = false;
        send_lower(counter, target, pieces.hand_over());
      }
    }
  } catch (...) {
#pragma omp critical
    failure = std::current_exception();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

/// Makes the main queue wait until that slot's last copy, which must be queued already, is done.
MatrixDownload::Slot& MatrixDownload::next_slot() {
  Slot& slot = slots_[computed_++ % slots_.size()];
  device_.queue().after(slot.emptied);
  return slot;
}

void MatrixDownload::compute(Slot& slot, Counter& counter, Band band, std::uint32_t* counts) {
  band.cells = {slot.memory.as<std::byte>(), pitch_for(band.partners.size() * cell_bytes_)};
  counter.match(band, counts);
  slot.band = band;
  slot.filled = device_.queue().mark();
}

/// Queues copying the cells of some partners to the host, or all cells of a condensed band.
Event MatrixDownload::copy(Slot& slot, Range partners, Cells to) {
  const Band& band = slot.band;
  copies_->after(slot.filled);
  std::uint64_t bytes = 0;
  if (band.condensed) {
    bytes = cell_bytes_ *
            (pairs_before(band.rows.end, task_.rows) - pairs_before(band.rows.begin, task_.rows));
    copies_->copy(to.data, band.cells.data, bytes);
  } else {
    const Cells from = band.cells.from(0, (partners.begin - band.partners.begin) * cell_bytes_);
    const std::uint64_t row_bytes = partners.size() * cell_bytes_;
    copies_->copy_rows(to.data, to.pitch_bytes, from.data, from.pitch_bytes, row_bytes,
                       band.rows.size());
    bytes = row_bytes * band.rows.size();
  }
  moved_bytes_ += bytes;
  slot.emptied = copies_->mark();
  clock_->add_beside({.kind = Span::Kind::side_copy, .stage = "matrix_copy", .bytes = bytes},
                     slot.filled, slot.emptied);
  return slot.emptied;
}

/// Queues the cells below the bands' squares from `first_column` on. Computing them again costs
/// less than keeping them.
void MatrixDownload::send_lower(Counter& counter, const BandTarget& target,
                                std::uint64_t first_column) {
  for (const Range rows : bands_of({first_column, task_.rows})) {
    const Range partners{first_column, std::min(rows.begin, target.band.rows.end)};
    if (!partners.empty()) {
      Slot& slot = next_slot();
      compute(slot, counter, {rows, partners}, nullptr);
      copy(slot, partners, target.mirrored(first_column, rows.begin));
    }
  }
}

}  // namespace scalemark::nf
