#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "kernels/common/cuda.hpp"
#include "kernels/pow/cuda/scan.hpp"
#include "kernels/pow/miner.hpp"
#include "kernels/pow/sweep.hpp"

namespace scalemark::pow {
namespace {

/// How many steps of a whole wave are queued. A wave is what fills the GPU once.
constexpr int whole_steps = 4;
/// In a team's short search a wave is cut into steps, and two more hide a vote.
constexpr int steps_a_wave = 4;
constexpr int most_steps = steps_a_wave + 2;

/// What a miner shares with its siblings. Each queued step has a queue of its own, so that its
/// blocks move in as those of the step before leave, and no multiprocessor idles between launches.
class StepQueues {
 public:
  explicit StepQueues(Device& device) {
    std::ranges::generate(queues_, [&] { return device.add_queue(); });
  }

  /// Lets `launch` queue a step of `hashes`, and returns the step's end.
  template <typename Launch>
  Event add_step(std::uint64_t hashes, const Launch& launch) {
    const std::size_t slot = turns_++ % most_steps;
    launch(*queues_[slot]);
    steps_[slot] = {hashes, queues_[slot]->mark()};
    return steps_[slot].end;
  }

  /// The end of the step after which fewer than `hashes` are left.
  Event holding(std::uint64_t hashes) const {
    std::uint64_t left = 0;
    for (std::uint64_t age = 1; age <= std::min<std::uint64_t>(turns_, most_steps); ++age) {
      const Step& step = steps_[(turns_ - age) % most_steps];
      left += step.hashes;
      if (left >= hashes) {
        return step.end;
      }
    }
    return {};
  }

  /// Holds `buffer` until the queues' work is done.
  template <typename Content>
  Content* keep(Buffer buffer) {
    return buffers_.emplace_back(std::move(buffer)).as<Content>();
  }

 private:
  struct Step {
    std::uint64_t hashes = 0;
    Event end;
  };

  std::vector<Buffer> buffers_;
  std::array<std::shared_ptr<Queue>, most_steps> queues_;
  std::array<Step, most_steps> steps_;
  std::uint64_t turns_ = 0;
};

class CudaMiner final : public Miner {
 public:
  CudaMiner(Device& device, Shifts shifts)
      : CudaMiner(device, shifts, std::make_shared<StepQueues>(device)) {}

  CudaMiner(Device& device, Shifts shifts, std::shared_ptr<StepQueues> queues)
      : device_(device),
        shifts_(shifts),
        queues_(std::move(queues)),
        board_(queues_->keep<Scoreboard>(device.allocate(sizeof(Scoreboard)))),
        pinned_(queues_->keep<Pinned>(device.allocate_pinned(sizeof(Pinned)))) {
    *pinned_ = {};
    const std::uint64_t blocks =
        cuda::attribute_of(device, cudaDevAttrMultiProcessorCount) * scan_blocks_a_multiprocessor;
    wave_hashes_ = std::min(blocks, most_queued_hashes / whole_steps / block_hashes) * block_hashes;
  }

  std::uint64_t step_hashes(std::uint64_t needed) const override {
    // An easy search is queued whole, because a step takes as long as one row however small it is.
    return round_up(std::clamp(needed / whole_steps, block_hashes, wave_hashes_), block_hashes);
  }

  int depth() const override { return whole_steps; }

  Pace team_pace(std::uint64_t needed) const override {
    // Small steps waste less, but take more of the host's time. That pays only in a short search.
    constexpr std::uint64_t many_waves = 64;
    if (needed >= many_waves * wave_hashes_) {
      return {wave_hashes_, whole_steps};
    }
    const std::uint64_t part = round_up(divide_up(wave_hashes_, steps_a_wave), block_hashes);
    return {std::min(step_hashes(needed), part), most_steps};
  }

  std::unique_ptr<Miner> make_sibling() const override {
    return std::make_unique<CudaMiner>(device_, shifts_, queues_);
  }

  void start(const Prefix& prefix, std::uint64_t seed, Goal goal) override {
    abandon_steps();
    tail_ = make_tail(prefix, seed);
    goal_ = goal;
    best_ = no_index;
    pinned_->board = {};
    device_.copy(board_, &pinned_->board, sizeof(Scoreboard));
  }

  void queue(Range indices) override {
    const std::size_t slot = queued_++ % most_steps;
    done_[slot] = queues_->add_step(indices.size(), [&](Queue& queue) {
      for (const Rows& rows : rows_of(indices)) {
        if (rows.count > 0) {
          launch_scan(shifts_, tail_, goal_, rows, board_, cuda::stream_of(queue));
        }
      }
      queue.copy(&pinned_->bests[slot], board_, sizeof(std::uint64_t));
    });
  }

  std::optional<std::uint64_t> poll() override {
    const std::size_t slot = finished_ % most_steps;
    if (!done_[slot].has_passed()) {
      return std::nullopt;
    }
    ++finished_;
    // A step that ended before an earlier one has not seen all of that one's results.
    best_ = std::min(best_, pinned_->bests[slot]);
    return best_;
  }

  Event busy_until() const override { return queues_->holding(wave_hashes_); }

  void abandon() override {
    if (finished_ != queued_) {
      // A hit at index 0 beats every block that has not started yet.
      device_.queue().copy(board_, &pinned_->zero, sizeof pinned_->zero);
    }
  }

  Tally stop() override {
    abandon_steps();
    device_.copy(&pinned_->board, board_, sizeof(Scoreboard));
    return pinned_->board.tally();
  }

 private:
  /// No GPU gets further ahead of what the ranks have agreed on, which bounds a search's overshoot.
  static constexpr std::uint64_t most_queued_hashes = 17'000'000;
  static constexpr std::uint64_t block_hashes = std::uint64_t{scan_block_threads} * radix;

  struct Pinned {
    Scoreboard board;
    std::array<std::uint64_t, most_steps> bests{};
    std::uint64_t zero = 0;
  };

  void abandon_steps() {
    abandon();
    for (; finished_ < queued_; ++finished_) {
      done_[finished_ % most_steps].wait();
    }
  }

  Device& device_;
  Shifts shifts_;
  std::shared_ptr<StepQueues> queues_;
  Scoreboard* board_;
  Pinned* pinned_;
  std::array<Event, most_steps> done_;
  std::uint64_t wave_hashes_ = 0;
  MessageTail tail_;
  Goal goal_;
  std::uint64_t best_ = no_index;
  std::uint64_t queued_ = 0;
  std::uint64_t finished_ = 0;
};

std::chrono::nanoseconds time_of_least_step(Miner& miner) {
  const Prefix prefix("");
  auto least = std::chrono::nanoseconds::max();
  for (int trial = 0; trial < 4; ++trial) {
    miner.start(prefix, 0, Goal::smallest_digest());
    const auto start = std::chrono::steady_clock::now();
    sweep(miner, {0, miner.step_hashes(1)});
    least = std::min<std::chrono::nanoseconds>(least, std::chrono::steady_clock::now() - start);
    miner.stop();
  }
  return least;
}

}  // namespace

std::unique_ptr<Miner> make_cuda_integer_miner(Device& device) {
  return std::make_unique<CudaMiner>(device, Shifts::as_integers);
}

std::unique_ptr<Miner> make_cuda_miner(Device& device) {
  auto with_integers = make_cuda_integer_miner(device);
  if (!can_shift_as_doubles()) {
    return with_integers;
  }
  // Some Hopper cards (H800, H20) have a small fraction of the H100's double-precision rate. The
  // wide margin tells them apart without letting noise choose.
  auto with_doubles = std::make_unique<CudaMiner>(device, Shifts::partly_as_doubles);
  const auto limit = time_of_least_step(*with_integers) * 3 / 2;
  // Ranks that share the card hold each other up while they try it, so one miss proves nothing.
  constexpr int most_attempts = 16;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (time_of_least_step(*with_doubles) <= limit) {
      return with_doubles;
    }
  }
  return with_integers;
}

}  // namespace scalemark::pow
