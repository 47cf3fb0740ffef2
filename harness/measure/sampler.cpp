#include "harness/measure/sampler.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "harness/common/timeline_json.hpp"
#include "harness/measure/monitor.hpp"
#include "harness/measure/statistics.hpp"

namespace scalemark {

SCALEMARK_JSON_STRUCT(StageTime, name, seconds)
SCALEMARK_JSON_STRUCT(GpuState, sm_clock_mhz, memory_clock_mhz, temperature_celsius, power_watts,
                      throttle_reasons)
SCALEMARK_JSON_STRUCT(RankSample, stages, gpu)

namespace {

/// Lets a team's collectives book their time for as long as this object lives.
class ClockLoan {
 public:
  ClockLoan(Team& team, StageClock& clock) : team_(team) { team.set_clock(&clock); }
  ClockLoan(const ClockLoan&) = delete;
  ClockLoan& operator=(const ClockLoan&) = delete;
  ~ClockLoan() { team_.set_clock(nullptr); }

 private:
  Team& team_;
};

class Sampler : private Sampling {
 public:
  explicit Sampler(const Sampling& sampling) : Sampling(sampling) {
    if (gpu != nullptr) {
      monitor_.emplace(*gpu);
    }
  }

  Measurement measure() {
    for (int warmup = 1; warmup <= settings.warmup; ++warmup) {
      progress.set_phase(fmt::format("warm-up {}/{}", warmup, settings.warmup), 0);
      repeat();
    }
    const int repetitions = choose_repetitions();
    result_.discarded = executions_;

    std::vector<RankSample> own;
    std::vector<Timeline> timelines;
    for (int repetition = 1; repetition <= repetitions; ++repetition) {
      progress.set_phase(fmt::format("repetition {}/{}", repetition, repetitions),
                         static_cast<double>(executions_) / (result_.discarded + repetitions));
      own.push_back(repeat(repetition == repetitions));
      timelines.push_back(abridged(timeline_, team.size()));
      // A workload's own stopwatches run on during the turns of the other ranks.
      result_.series.push_back(rehearsal != nullptr ? std::vector<Series>()
                                                    : result_.answer.series);
    }
    result_.is_disturbed = disturbance.conclude();
    if (settings.energy) {
      progress.set_phase("energy", 1);
      result_.energy = measure_energy();
    }
    add_traffic(result_.answer.demands);
    run.finish();

    result_.samples.resize(repetitions);
    for (const std::string& bytes : team.gather(pack(own))) {
      const auto of_rank = unpack(bytes).get<std::vector<RankSample>>();
      for (int repetition = 0; repetition < repetitions; ++repetition) {
        result_.samples[repetition].push_back(of_rank[repetition]);
      }
    }
    gather_timelines(timelines);
    return std::move(result_);
  }

 private:
  /// Collective. Keeps those of the repetition with the median time.
  void gather_timelines(const std::vector<Timeline>& own) {
    std::vector<std::uint64_t> order(own.size());
    std::iota(order.begin(), order.end(), 0);
    if (team.is_leader()) {
      std::ranges::sort(order, {}, [&](std::uint64_t repetition) {
        return std::ranges::max(result_.samples[repetition], {}, &RankSample::seconds).seconds();
      });
    }
    const std::uint64_t chosen = team.min(team.is_leader() ? order[order.size() / 2] : UINT64_MAX);
    result_.timeline_repetition = static_cast<int>(chosen);
    for (const std::string& bytes : team.gather(pack(own[chosen]))) {
      result_.timelines.push_back(unpack(bytes).get<Timeline>());
    }
  }

  void execute() {
    execute_once();
    if (rehearsal != nullptr) {
      if (rehearsal->has_stopped_for_votes()) {
        execute_once();
      }
      timeline_ = rehearsal->replayed(timeline_);
    }
  }

  void execute_once() {
    run.reset();
    context.device.drain();
    team.line_up();
    // The sample's one agreement. It also keeps checks from slowing ranks that are still timed.
    team.together_uncaught([&] {
      if (rehearsal != nullptr) {
        rehearsal->in_turns([&] { record(); });
      } else {
        record();
      }
    });
  }

  void record() {
    StageClock clock(context.device);
    const ClockLoan loan(context.team, clock);
    run.execute(clock);
    timeline_ = clock.stop();
    if (monitor_) {
      gpu_state_ = monitor_->end_sample();
    }
    if (std::optional<Timeline> own = run.own_timeline()) {
      timeline_ = std::move(*own);
    }
  }

  /// Collective. Lets each transfer begin when its last rank was ready; until then a rank waits.
  void align_transfers() {
    std::vector<std::uint64_t> nanoseconds_left;
    for (const Span& span : timeline_.beside) {
      if (span.is_transfer()) {
        nanoseconds_left.push_back(UINT64_MAX - std::llround(span.begin * 1e9));
      }
    }
    context.team.min(nanoseconds_left);
    auto next = nanoseconds_left.begin();
    for (Span& span : timeline_.beside) {
      if (span.is_transfer()) {
        span.begin = std::min(static_cast<double>(UINT64_MAX - *next++) / 1e9, span.end);
      }
    }
  }

  /// Collective. What went to other ranks in the latest sample, so that no workload states it.
  void add_traffic(Fields& demands) {
    for (const auto& [kind, name] : {std::pair{Span::Kind::all_to_all, "all_to_all"},
                                     std::pair{Span::Kind::all_reduce, "all_reduce"}}) {
      std::uint64_t bytes = bytes_of(timeline_, kind);
      context.team.sum({&bytes, 1});
      if (demands.has(name) && team.size() == 1 && !context.replica) {
        result_.exchange_estimate.set(name, demands.at(name));
      }
      demands.erase(name);
      if (bytes != 0) {
        demands.set(name, static_cast<double>(bytes));
      }
    }
  }

  RankSample repeat(bool is_last = false) {
    context.device.settle();
    if (monitor_) {
      monitor_->begin_sample();
    }
    execute();
    align_transfers();
    RankSample sample{stage_times(timeline_), gpu_state_};
    take_answer(is_last);
    return sample;
  }

  /// Equal fingerprints extend the checks of the first and the last answer to those between.
  void take_answer(bool is_last) {
    Answer answer = run.answer();
    const std::string own = answer.fingerprint.value_or("");
    std::string leaders = own;
    team.broadcast(leaders);
    if (own != leaders) {
      throw WrongAnswer(fmt::format("the fingerprint is {} here but {} on rank 0", own, leaders));
    }
    if (executions_ > 0 && answer.fingerprint != result_.answer.fingerprint) {
      throw WrongAnswer(fmt::format("the fingerprint changed between repetitions, from {} to {}",
                                    result_.answer.fingerprint.value_or("none"), own));
    }
    if (executions_ == 0 || is_last || !answer.fingerprint) {
      run.check();
      team.barrier();
    }
    result_.answer = std::move(answer);
    ++executions_;
  }

  /// Fixed before the first kept sample, since stopping on a narrow interval would bias it.
  int choose_repetitions() {
    if (settings.least_repetitions == settings.most_repetitions) {
      return settings.least_repetitions;
    }
    constexpr std::size_t least_pilot = 3;
    constexpr std::size_t most_pilot = 10;
    constexpr double pilot_seconds = 0.5;
    progress.set_phase("pilot", 0);
    std::vector<double> pilot;
    for (double spent = 0;
         pilot.size() < least_pilot || (pilot.size() < most_pilot && spent < pilot_seconds);
         spent += pilot.back()) {
      pilot.push_back(std::ranges::max(team.all_gather(repeat().seconds())));
    }
    return static_cast<int>(team.min(repetitions_needed(pilot, settings)));
  }

  /// The sum over the ranks that count, or nothing if one of them has no reading.
  std::optional<double> total_watts(bool counts, std::optional<PowerMeter>& meter) {
    constexpr double missing = std::numeric_limits<double>::quiet_NaN();
    const double own = !counts ? 0 : meter ? meter->stop().value_or(missing) : missing;
    double total = 0;
    for (const double watts : team.all_gather(own)) {
      total += watts;
    }
    return std::isnan(total) ? std::nullopt : std::optional(total);
  }

  /// A loop of its own, because the counters are too coarse for single repetitions.
  Energy measure_energy() {
    constexpr double least_seconds = 2;
    CpuEnergyMeter packages;
    std::optional<PowerMeter> gpu_meter;
    std::optional<PowerMeter> cpu_meter;
    if (gpu != nullptr && seat.first_on_gpu) {
      gpu_meter.emplace([this] { return gpu->energy_joules(); });
    }
    if (seat.first_on_node) {
      cpu_meter.emplace([&] { return packages.joules(); });
    }
    Energy energy;
    const Stopwatch window;
    do {
      execute();
      ++energy.executions;
    } while (team.min(window.seconds() < least_seconds ? 0 : 1) == 0);
    energy.window_seconds = window.seconds();
    energy.gpu_watts = total_watts(seat.first_on_gpu, gpu_meter);
    energy.cpu_watts = total_watts(seat.first_on_node, cpu_meter);
    take_answer(true);
    return energy;
  }

  std::optional<GpuMonitor> monitor_;
  Timeline timeline_;  ///< Of the latest sample.
  GpuState gpu_state_;
  Measurement result_;
  int executions_ = 0;
};

}  // namespace

Measurement sample_run(const Sampling& sampling) { return Sampler(sampling).measure(); }

}  // namespace scalemark
