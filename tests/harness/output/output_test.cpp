#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <iterator>
#include <set>
#include <thread>

#include "harness/cluster/mpi.hpp"
#include "harness/output/output_file.hpp"
#include "harness/output/scratch_file.hpp"
#include "kernels/common/mix.hpp"
#include "kernels/common/range.hpp"
#include "tests/support/support.hpp"

namespace scalemark {
namespace {

namespace fs = std::filesystem;
using test::contains;

std::string random_bytes(std::uint64_t seed, std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t index = 0; index < count; ++index) {
    bytes[index] = static_cast<char>(random_at(seed, index));
  }
  return bytes;
}

std::string content_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Makes this process's writes past `bytes` fail, as on a disk that has filled up.
class SizeLimit {
 public:
  explicit SizeLimit(rlim_t bytes) {
    EXPECT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
    EXPECT_EQ(getrlimit(RLIMIT_FSIZE, &before_), 0);
    const rlimit limit{bytes, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  }
  ~SizeLimit() { EXPECT_EQ(setrlimit(RLIMIT_FSIZE, &before_), 0); }

 private:
  rlimit before_{};
};

class Output : public testing::Test {
 protected:
  static constexpr RingShape small_ring{.slots = 3, .slot_bytes = 65536};

  Output() {
    std::string name = own_folder.path();
    team.broadcast(name);
    folder = name;
    path = folder / "result.bin";
  }
  ~Output() override { team.barrier(); }

  std::set<std::string> names() {
    team.barrier();
    std::set<std::string> found;
    for (const auto& entry : fs::directory_iterator(folder)) {
      found.insert(entry.path().filename());
    }
    team.barrier();
    return found;
  }

  void write_share(OutputFile& file, const std::string& content) {
    const Range share = share_of({0, content.size()}, team.rank(), team.size());
    file.write(share.begin, content.data() + share.begin, share.size());
  }

  std::string failure_of(const std::function<void()>& step) {
    return test::message_of<TeamFailure>([&] { team.together(step); });
  }

  /// Cuts a file at random, and sends each piece through one buffer that is spoiled at once.
  void write_random_pieces(Device& device) {
    WriteRing shared_ring(device, small_ring);
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const std::string content = random_bytes(seed, seed == 0 ? 0 : mix64(seed) % 600'000);
      const Buffer buffer = device.allocate(content.size() + 1);
      OutputFile file(team, shared_ring, path, content.size(),
                      seed % 3 == 2 ? Durability::unsynced : Durability::synced, {.force = true});
      for (std::uint64_t end = content.size(); end > 0;) {
        const std::uint64_t draw = random_at(seed, end);
        const std::uint64_t length = std::min(end, 1 + draw % (draw % 3 == 0 ? 3000 : 300'000));
        const std::uint64_t begin = (end - length) & (draw % 4 == 0 ? ~4095ULL : ~0ULL);
        if (mix64(draw) % team.size() == static_cast<std::uint64_t>(team.rank())) {
          device.copy(buffer.data(), &content[begin], end - begin);
          file.wait_for_source(file.write(begin, buffer.data(), end - begin));
          device.fill(buffer.data(), 0xee, buffer.bytes());
        }
        end = begin;
      }
      file.complete();
      std::string read_back(content.size(), '\0');
      file.read(0, read_back.data(), read_back.size());
      EXPECT_TRUE(read_back == content) << seed;
      file.publish();
      EXPECT_TRUE(content_of(path) == content) << seed;
    }
  }

  Team team{Communicator::world()};
  test::ScratchFolder own_folder;
  fs::path folder;
  fs::path path;
  std::unique_ptr<Device> host = make_host_device(1);
  WriteRing ring{*host, small_ring};
  const std::string sample = random_bytes(1, 400'001);
};

TEST_F(Output, JoinsPiecesOfAnyOrderAndAlignment) { write_random_pieces(*host); }

TEST_F(Output, JoinsPiecesFromCudaMemory) {
  SCALEMARK_SKIP_WITHOUT_GPU();
  write_random_pieces(*make_cuda_device(0));
}

TEST_F(Output, ASlowTaskOfTheRingHoldsUpNoOther) {
  const auto released = std::make_shared<HostSignal>();
  const Event slow = ring.run([=](WriteRing::Slot& /*slot*/) { Event(released).wait(); });
  std::vector<Event> others(4 * small_ring.slots);
  for (Event& other : others) {
    other = ring.run([](WriteRing::Slot& slot) { *slot.data() = {}; });
  }
  const Event all = all_of(others);
  for (int poll = 0; poll < 30'000 && !all.has_passed(); ++poll) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_TRUE(all.has_passed());
  EXPECT_FALSE(slow.has_passed());
  released->pass();
  slow.wait();
}

TEST_F(Output, HasItsNameOnlyOncePublished) {
  {
    OutputFile file(team, ring, path, sample.size(), Durability::synced);
    write_share(file, sample);
    EXPECT_THROW(file.publish(), std::logic_error);
    file.complete();
    EXPECT_EQ(names(), std::set<std::string>{file.current_path().filename()});
    EXPECT_EQ(file.current_path().extension(), ".partial");
    file.publish();
  }
  EXPECT_EQ(names(), std::set<std::string>{"result.bin"});
}

TEST_F(Output, UnpublishedLeavesNothingAndSparesAnOlderFile) {
  if (team.is_leader()) {
    own_folder.write("result.bin", "older");
  }
  for (const bool completed : {false, true}) {
    OutputFile file(team, ring, path, sample.size(), Durability::synced);
    write_share(file, sample);
    completed ? file.complete() : team.barrier();
  }
  EXPECT_EQ(names(), std::set<std::string>{"result.bin"});
  EXPECT_EQ(content_of(path), "older");
}

TEST_F(Output, SaysHowItWasWritten) {
  OutputFile file(team, ring, path, sample.size(), Durability::unsynced);
  write_share(file, sample);
  file.complete();
  EXPECT_FALSE(file.mode().direct);
  EXPECT_TRUE(contains(content_of("/proc/mounts"),
                       " " + file.mode().mount_point + " " + file.mode().file_system + " "));

  Fields details;
  std::vector<std::string> flags;
  WriteMode{Durability::synced, true, "ext4"}.describe(details, flags);
  EXPECT_EQ(details.text("write_mode"), "direct+fsync");
  EXPECT_TRUE(flags.empty());
  WriteMode{Durability::unsynced, false, "tmpfs"}.describe(details, flags);
  EXPECT_EQ(flags, (std::vector<std::string>{"unsynced", "ram-disk"}));
}

TEST_F(Output, RefusesAGapAndAnOverlap) {
  for (const std::uint64_t second_start : {101, 99}) {
    const std::string message = failure_of([&] {
      OutputFile file(team, ring, path, 200, Durability::unsynced);
      if (team.rank() == team.size() - 1) {
        file.write(0, sample.data(), 100);
        file.write(second_start, sample.data(), 200 - second_start);
      }
      file.complete();
    });
    EXPECT_TRUE(contains(message, second_start == 99 ? "twice" : "by no rank"));
  }
}

TEST_F(Output, AFullDiskFailsOnAllRanksAndLeavesNothing) {
  EXPECT_TRUE(contains(failure_of([&] {
                         const SizeLimit limit(100'000);
                         const OutputFile file(team, ring, path, 1 << 20, Durability::synced);
                       }),
                       "cannot reserve 1.0 MiB"));
  EXPECT_TRUE(contains(failure_of([&] {
                         OutputFile file(team, ring, path, sample.size(), Durability::synced);
                         team.barrier();
                         const SizeLimit limit(327'680);
                         write_share(file, sample);
                         file.complete();
                       }),
                       "cannot write"));
  EXPECT_TRUE(names().empty());
}

TEST_F(Output, MeasuresTheRawDiskAndLeavesNothing) {
  EXPECT_GT(measure_raw_write_seconds(team, folder, 5'000'001, Durability::synced), 0);
  EXPECT_TRUE(names().empty());
}

TEST(ScratchFiles, ThoseOfAKilledProcessAreClearedAndNoOthers) {
  const test::ScratchFolder folder;
  ScratchFile live(folder.path());
  const pid_t child = fork();
  if (child == 0) {
    const ScratchFile doomed(folder.path());
    kill(getpid(), SIGKILL);
  }
  ASSERT_EQ(waitpid(child, nullptr, 0), child);
  const fs::path busy_elsewhere = folder.write(".scalemark-far-0123456789abcdef.partial", "");
  const fs::path dead_elsewhere = folder.write(".scalemark-far-fedcba9876543210.partial", "");
  const fs::path unrelated = folder.write("download.partial", "");
  for (const fs::path& old : {dead_elsewhere, unrelated, live.file().path()}) {
    fs::last_write_time(old, fs::file_time_type::clock::now() - std::chrono::hours(25));
  }
  ASSERT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 5);

  clear_abandoned_scratch_files(folder.path());

  EXPECT_EQ(std::set<fs::path>(fs::directory_iterator(folder.path()), {}),
            (std::set<fs::path>{live.file().path(), busy_elsewhere, unrelated}));
}

}  // namespace
}  // namespace scalemark

int main(int count, char** arguments) {
  const scalemark::MpiSession session;
  testing::InitGoogleTest(&count, arguments);
  return RUN_ALL_TESTS();
}
