#include "harness/common/stage_clock.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>
#include <vector>

#include "harness/common/stopwatch.hpp"
#include "kernels/common/thread_queue.hpp"

namespace scalemark {
namespace {

using Kind = Span::Kind;

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

/// Like a GPU, it works through its main queue while the caller goes on.
class AsynchronousDevice final : public Device {
 public:
  bool is_host() const override { return true; }
  int threads() const override { return 1; }
  std::uint64_t free_bytes() const override { return 0; }
  Buffer allocate(std::size_t /*bytes*/) override { throw OutOfMemory("it has none"); }
  Buffer allocate_pinned(std::size_t bytes) override { return allocate(bytes); }
  ThreadQueue& queue() override { return queue_; }

 private:
  std::shared_ptr<Queue> make_queue() override { return std::make_shared<ThreadQueue>(); }

  ThreadQueue queue_;
};

TEST(StageClock, EnteringAStageWaitsForNothingAndQueuedWorkKeepsItsStage) {
  AsynchronousDevice device;
  const auto gate = std::make_shared<HostSignal>();
  StageClock clock(device);

  clock.enter("first");
  device.queue().after(Event(gate));
  device.queue().run(nap);
  clock.enter("second");  // This would never return if it drained the device.
  gate->pass();
  const Timeline timeline = clock.stop();

  const std::vector<StageTime> stages = stage_times(timeline);
  ASSERT_EQ(stages.size(), 2);
  EXPECT_EQ(stages[0].name, "first");
  EXPECT_GE(stages[0].seconds, 0.02);
  EXPECT_DOUBLE_EQ(stages[0].seconds + stages[1].seconds, timeline.main.back().end);
}

TEST(StageClock, AWaitBeginsOnlyWhenTheWorkOfOtherQueuesRunsOut) {
  const auto device = make_host_device(1);
  const auto work = std::make_shared<HostSignal>();
  StageClock clock(*device);

  clock.enter("work");
  clock.busy_until(Event(work));
  clock.wait({}, wait_stage, nap);
  work->pass();
  const std::vector<StageTime> stages = stage_times(clock.stop());

  ASSERT_EQ(stages.size(), 2);
  EXPECT_GE(stages[0].seconds, 0.02);
  EXPECT_EQ(stages[1].seconds, 0);
}

TEST(StageClock, ASampleLastsUntilTheWorkBesideItIsDone) {
  const auto device = make_host_device(1);
  ThreadQueue writer;
  StageClock clock(*device);

  clock.enter("compute");
  for (int piece = 0; piece < 2; ++piece) {
    clock.add_beside({.kind = Kind::file, .stage = "write", .bytes = 5}, {}, writer.run(nap));
  }
  const Timeline timeline = clock.stop();

  ASSERT_EQ(timeline.beside.size(), 2);
  EXPECT_GE(timeline.beside[1].begin, timeline.beside[0].end);
  EXPECT_GE(timeline.beside[1].end, 0.04);
  EXPECT_GE(timeline.main.back().end, timeline.beside[1].end);
  EXPECT_EQ(bytes_of(timeline, Kind::file), 10);
}

TEST(StageClock, AnUntimedActionIsInNoStage) {
  const auto device = make_host_device(1);
  const Stopwatch wall;
  StageClock clock(*device);
  double untimed_seconds = 0;

  clock.enter("work");
  clock.untimed([&] {
    const Stopwatch inside;
    clock.wait({}, wait_stage, nap);
    untimed_seconds = inside.seconds();
  });
  const std::vector<StageTime> stages = stage_times(clock.stop());

  ASSERT_EQ(stages.size(), 1);
  EXPECT_EQ(stages.front().name, "work");
  EXPECT_LE(stages.front().seconds + untimed_seconds, wall.seconds());
}

TEST(Timeline, AMomentCountsForWhatHeldTheRankUp) {
  // The first transfer is partly hidden behind compute. The second waits two seconds for a peer.
  const Timeline timeline{.main = {{Kind::work, "hash", 0, 4},
                                   {Kind::wait, "hash", 4, 10, 0, 2},
                                   {Kind::work, "hash", 10, 11},
                                   {Kind::wait, "write", 11, 13, 0, 1}},
                          .beside = {{Kind::all_to_all, "exchange", 1, 5, 100},
                                     {Kind::file, "write", 2, 13, 1000},
                                     {Kind::all_to_all, "exchange", 7, 10, 20}}};

  std::vector<std::pair<std::string, double>> stages;
  for (const StageTime& stage : stage_times(timeline)) {
    stages.emplace_back(stage.name, stage.seconds);
  }

  EXPECT_EQ(stages, (decltype(stages){{"hash", 5}, {"wait", 2}, {"exchange", 4}, {"write", 2}}));
  EXPECT_EQ(bytes_of(timeline, Kind::all_to_all), 120);
}

}  // namespace
}  // namespace scalemark
