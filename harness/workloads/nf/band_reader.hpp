#pragma once

#include <cstdint>

#include "harness/common/stage_clock.hpp"
#include "kernels/nf/counter.hpp"

namespace scalemark::nf {

/// Brings the matches of band_step whole rows at a time to the host. It takes band_bytes() on the
/// device, and for a GPU as much again on the host.
class BandReader {
 public:
  BandReader(Device& device, const Task& task)
      : device_(device),
        task_(task),
        computed_(device.allocate(band_bytes(task.rows, task.columns))),
        copied_(device.is_host() ? Buffer()
                                 : device.allocate_pinned(band_bytes(task.rows, task.columns))) {}

  /// The cells last until the next call. For `counts`, see Counter::match().
  Cells read(Counter& counter, Range rows, std::uint32_t* counts, StageClock* clock = nullptr) {
    const Cells cells{computed_.as<std::byte>(),
                      pitch_for(std::uint64_t{task_.rows} * cell_bytes_for(task_.columns))};
    counter.match({rows, {0, task_.rows}, cells}, counts);
    if (device_.is_host()) {
      return cells;
    }
    if (clock != nullptr) {
      clock->enter("matrix_copy", Span::Kind::copy);
    }
    device_.copy(copied_.data(), cells.data, rows.size() * cells.pitch_bytes);
    return {copied_.as<std::byte>(), cells.pitch_bytes};
  }

 private:
  Device& device_;
  Task task_;
  Buffer computed_;
  Buffer copied_;
};

}  // namespace scalemark::nf
