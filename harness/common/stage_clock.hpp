#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/common/nvtx_range.hpp"
#include "harness/common/timeline.hpp"
#include "kernels/common/device.hpp"

namespace scalemark {

/// Records one rank's sample as spans between marks on the device's queues. It reads their times
/// only when the sample is over, so recording holds nothing up.
class StageClock {
 public:
  /// Drains the device and starts the clock. The first stage entered starts here.
  explicit StageClock(Device& device);

  /// Marks the start of `stage` on the main queue and returns at once. Work that was queued earlier
  /// counts for the earlier stage. A stage may be entered any number of times. A stage that only
  /// moves data to or from the device has the kind `copy`.
  void enter(std::string_view stage, Span::Kind kind = Span::Kind::work);
  const std::string& current() const { return stage_; }

  /// Says that work on other queues keeps the device busy until `event`. Like the work of the main
  /// queue, it then counts for the current stage, even if the rank waits meanwhile.
  void busy_until(Event event) { busy_until_ = std::move(event); }

  /// Waits for the main queue, and then stops the clock while `action` runs. It is for checking
  /// results whose memory the run is about to reuse. Collectives inside it book no time either.
  void untimed(const std::function<void()>& action);

  // The rest is for the harness.

  /// Records work that runs beside the main queue, from `after` to `end`. Spans of one stage follow
  /// each other. `span` gives the kind, the stage and the bytes.
  void add_beside(Span span, Event after, Event end);
  /// Records `block`, which waits for `event`, as a wait in `stage`.
  void wait(const Event& event, std::string_view stage, const std::function<void()>& block);
  /// Waits for the spans beside the main queue, and drains the device.
  Timeline stop();
  bool is_paused() const { return is_paused_; }

 private:
  /// Where a span of the main queue begins, and the previous one ends.
  struct Mark {
    Span span;
    Event begin;
    Event origin;
  };

  struct Beside {
    Span span;
    Instant started_at;
    Event after;
    Event end;
    Event origin;
  };

  /// Passes when the device has done the work that has been queued so far.
  Event mark();
  void begin_span(Span span, Event begin);
  double seconds_at(Instant instant) const;
  double seconds_at(const Event& event, const Event& origin) const;

  Device& device_;
  /// The device's times count from here. Its clock drifts, so each pause sets a new origin.
  Event origin_;
  Event busy_until_;
  std::string stage_;
  Span::Kind kind_ = Span::Kind::work;
  std::optional<NvtxRange> range_;
  std::optional<std::size_t> last_awaited_;
  std::vector<Mark> marks_;
  std::vector<Beside> beside_;
  bool is_paused_ = false;
};

}  // namespace scalemark
