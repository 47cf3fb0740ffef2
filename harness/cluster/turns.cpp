#include "harness/cluster/turns.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <random>
#include <string>
#include <system_error>
#include <thread>

#include "harness/cluster/team_state.hpp"
#include "harness/common/file.hpp"
#include "harness/common/stage_clock.hpp"

namespace scalemark {
namespace {

void check_system(bool has_worked, const char* call) {
  if (!has_worked) {
    throw std::system_error(errno, std::generic_category(), call);
  }
}

/// The end of an operation that is already over.
class FinishedOperation final : public Event::State,
                                public std::enable_shared_from_this<FinishedOperation> {
 public:
  explicit FinishedOperation(TeamState& team) : team_(team), was_seen_(team.clock->is_paused()) {}

  bool has_passed() override {
    if (std::this_thread::get_id() == timed_thread_ && !was_seen_ && team_.clock != nullptr) {
      was_seen_ = true;
      team_.clock->wait(Event(shared_from_this()), wait_stage, [] {});
    }
    return true;
  }

  Instant passed_at(const State& /*origin*/) const override { return ended_at_; }
  void end() { ended_at_ = std::chrono::steady_clock::now(); }

 private:
  TeamState& team_;
  std::thread::id timed_thread_ = std::this_thread::get_id();
  bool was_seen_;
  Instant ended_at_;
};

}  // namespace

Turns::Turns(Team& team, Device& device)
    : team_(team), device_(device), scratch_(device.allocate(std::size_t{1} << 20)) {
  share_semaphores();
  team_.state().turns = this;
}

Turns::~Turns() { team_.state().turns = nullptr; }

void Turns::share_semaphores() {
  const std::size_t bytes = team_.size() * sizeof(sem_t);
  const auto map = [&](const File& file) {
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    check_system(data != MAP_FAILED, "mmap");
    semaphores_ = Buffer(data, bytes, [bytes](void* mapped) { munmap(mapped, bytes); });
  };
  std::string path;
  std::shared_ptr<void> remove_name;
  if (team_.is_leader()) {
    path = "/dev/shm/scalemark-turns-" + std::to_string(std::random_device()());
    File file(path, O_RDWR | O_CREAT | O_EXCL);
    remove_name.reset(&path, [](const std::string* made) { unlink(made->c_str()); });
    file.write(std::string(bytes, '\0'));
    map(file);
    for (int rank = 0; rank < team_.size(); ++rank) {
      check_system(sem_init(semaphores_.as<sem_t>() + rank, 1, 0) == 0, "sem_init");
    }
  }
  team_.broadcast(path);
  if (!team_.is_leader()) {
    map(File(path, O_RDWR));
  }
  team_.barrier();
}

void Turns::wake(int rank) {
  check_system(sem_post(semaphores_.as<sem_t>() + rank) == 0, "sem_post");
}

void Turns::sleep_until_woken() {
  constexpr long watch_nanoseconds = 100'000'000;
  constexpr long second = 1'000'000'000;
  team_.state().guard([&] {
    while (true) {
      timespec until{};
      check_system(clock_gettime(CLOCK_REALTIME, &until) == 0, "clock_gettime");
      until.tv_sec += (until.tv_nsec + watch_nanoseconds) / second;
      until.tv_nsec = (until.tv_nsec + watch_nanoseconds) % second;
      if (sem_timedwait(semaphores_.as<sem_t>() + team_.rank(), &until) == 0) {
        return;
      }
      check_system(errno == ETIMEDOUT || errno == EINTR, "sem_timedwait");
      team_.state().watch();
    }
  });
}

void Turns::take() {
  // The first rank begins only when all others have fallen asleep.
  if (team_.is_leader()) {
    for (int other = 1; other < team_.size(); ++other) {
      sleep_until_woken();
    }
  } else {
    wake(0);
    sleep_until_woken();
  }
  // A GPU changes to this rank's context at its first work, which a real rank would not wait for.
  device_.fill(scratch_.data(), 0, device_.is_host() ? 1 : scratch_.bytes());
  device_.queue().drain();
}

void Turns::hand_on() {
  if (team_.rank() + 1 < team_.size()) {
    wake(team_.rank() + 1);
    return sleep_until_woken();
  }
  for (int rank = 0; rank < team_.rank(); ++rank) {
    wake(rank);
  }
}

Event Turns::operate(Span span, const Event& after, const std::function<void()>& operation) {
  StageClock& clock = *team_.clock();
  const auto done = std::make_shared<FinishedOperation>(team_.state());
  clock.add_beside(std::move(span), after, Event(done));
  device_.drain();
  clock.untimed([&] {
    hand_on();
    operation();
    done->end();
    take();
  });
  return Event(done);
}

Event Turns::vote(Span span, std::uint64_t& least, const std::function<void()>& operation) {
  if (next_vote_++ == vote_results_.size()) {
    Event done = operate(std::move(span), {}, operation);
    vote_results_.push_back(least);
    return done;
  }
  least = vote_results_[next_vote_ - 1];
  const auto done = std::make_shared<FinishedOperation>(team_.state());
  team_.clock()->add_beside(std::move(span), {}, Event(done));
  done->end();
  return Event(done);
}

}  // namespace scalemark
