#include "harness/common/stage_clock.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace scalemark {
namespace {

constexpr std::string_view unnamed = "run";

/// For a wait on some other event than a span's end, such as that of several spans at once.
std::optional<std::size_t> last_under_way(const Timeline& timeline, const Span& wait) {
  for (std::size_t after = timeline.beside.size(); after > 0; --after) {
    const Span& span = timeline.beside[after - 1];
    if (span.stage == wait.stage && span.begin < wait.end) {
      return span.end > wait.begin ? std::optional(after - 1) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

StageClock::StageClock(Device& device) : device_(device), stage_(unnamed) {
  device_.drain();
  origin_ = device_.queue().mark();
  begin_span({.stage = stage_}, origin_);
}

void StageClock::enter(std::string_view stage, Span::Kind kind) {
  if (is_paused_ || (stage == stage_ && kind == kind_)) {
    return;
  }
  if (marks_.size() == 1 && stage_ == unnamed) {
    marks_.front().span.kind = kind;
    marks_.front().span.stage = stage;
  } else {
    begin_span({.kind = kind, .stage = std::string(stage)}, mark());
  }
  stage_ = stage;
  kind_ = kind;
  range_.emplace(stage_);
}

void StageClock::untimed(const std::function<void()>& action) {
  device_.queue().drain();
  begin_span({.kind = Span::Kind::pause}, passed_event());
  const bool was_paused = std::exchange(is_paused_, true);
  action();
  device_.queue().drain();
  is_paused_ = was_paused;
  if (!is_paused_) {
    origin_ = device_.queue().mark();
    begin_span({.kind = kind_, .stage = stage_}, origin_);
  }
}

void StageClock::add_beside(Span span, Event after, Event end) {
  if (!is_paused_) {
    span.awaited = last_awaited_;
    beside_.push_back({std::move(span), std::chrono::steady_clock::now(), std::move(after),
                       std::move(end), origin_});
  }
}

void StageClock::wait(const Event& event, std::string_view stage,
                      const std::function<void()>& block) {
  if (is_paused_) {
    return block();
  }
  Span span{.kind = Span::Kind::wait, .stage = std::string(stage)};
  const auto awaited = std::find_if(beside_.rbegin(), beside_.rend(), [&](const Beside& beside) {
    return beside.end.state() == event.state();
  });
  if (awaited != beside_.rend()) {
    last_awaited_ = span.awaited = beside_.rend() - awaited - 1;
  }
  // These marks pass only when the queued work is done, which until then is what holds the rank up.
  begin_span(std::move(span), mark());
  block();
  begin_span({.kind = kind_, .stage = stage_}, mark());
}

Timeline StageClock::stop() {
  for (const Beside& beside : beside_) {
    // Draining the device ends its copies, without a query for each.
    if (beside.span.kind != Span::Kind::side_copy && !beside.end.has_passed()) {
      wait(beside.end, beside.span.stage, [&] { beside.end.wait(); });
    }
  }
  device_.drain();
  const double end = seconds_at(std::chrono::steady_clock::now());
  range_.reset();

  Timeline timeline;
  double begin = 0;
  for (std::size_t next = 1; next <= marks_.size(); ++next) {
    Span& span = timeline.main.emplace_back(marks_[next - 1].span);
    span.begin = begin;
    // The device's clock may differ from the host's by microseconds.
    span.end = next < marks_.size()
                   ? std::clamp(seconds_at(marks_[next].begin, marks_[next].origin), begin, end)
                   : end;
    begin = span.end;
  }
  std::map<std::string, double> stage_ends;
  for (const Beside& beside : beside_) {
    Span& span = timeline.beside.emplace_back(beside.span);
    double& previous_end = stage_ends[span.stage];
    span.end = std::clamp(seconds_at(beside.end, beside.origin), previous_end, end);
    span.begin =
        std::clamp(std::max(seconds_at(beside.started_at), seconds_at(beside.after, beside.origin)),
                   previous_end, span.end);
    previous_end = span.end;
  }
  for (Span& span : timeline.main) {
    if (span.kind == Span::Kind::wait && !span.awaited) {
      span.awaited = last_under_way(timeline, span);
    }
  }
  return timeline;
}

Event StageClock::mark() {
  const Event queued = device_.queue().mark();
  return busy_until_.state() == nullptr ? queued : all_of({queued, busy_until_});
}

void StageClock::begin_span(Span span, Event begin) {
  marks_.push_back({std::move(span), std::move(begin), origin_});
}

double StageClock::seconds_at(Instant instant) const {
  return std::chrono::duration<double>(instant - marks_.front().begin.state()->made_at).count();
}

double StageClock::seconds_at(const Event& event, const Event& origin) const {
  const Event::State* state = event.state();
  return state == nullptr ? 0 : seconds_at(state->passed_at(*origin.state()));
}

}  // namespace scalemark
