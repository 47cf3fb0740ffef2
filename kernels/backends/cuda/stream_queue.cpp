#include "kernels/backends/cuda/stream_queue.hpp"

#include <mutex>
#include <utility>
#include <vector>

namespace scalemark::cuda {
namespace {

struct DestroyEvent {
  void operator()(cudaEvent_t event) const {
    check_release(cudaEventDestroy(event), "cudaEventDestroy");
  }
};

using EventHandle = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, DestroyEvent>;

}  // namespace

/// Events are used again, so that marking does not call on the driver to allocate.
struct StreamQueue::SpareEvents {
  std::mutex mutex;
  std::vector<EventHandle> handles;

  EventHandle take() {
    const std::lock_guard lock(mutex);
    if (handles.empty()) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreate(&event), "cudaEventCreate");
      return EventHandle(event);
    }
    EventHandle handle = std::move(handles.back());
    handles.pop_back();
    return handle;
  }

  void give_back(EventHandle handle) {
    const std::lock_guard lock(mutex);
    handles.push_back(std::move(handle));
  }
};

class StreamQueue::Mark final : public Event::State {
 public:
  Mark(int ordinal, std::shared_ptr<SpareEvents> spares)
      : ordinal_(ordinal), spares_(std::move(spares)), handle_(spares_->take()) {}
  ~Mark() override { spares_->give_back(std::move(handle_)); }

  cudaEvent_t handle() const { return handle_.get(); }

  bool has_passed() override {
    // A thread that has chosen no GPU would open a context on the first one.
    check(cudaSetDevice(ordinal_), "cudaSetDevice");
    const cudaError_t status = cudaEventQuery(handle());
    if (status != cudaErrorNotReady) {
      check(status, "cudaEventQuery");
    }
    return status == cudaSuccess;
  }

  Instant passed_at(const State& origin) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, dynamic_cast<const Mark&>(origin).handle(), handle()),
          "cudaEventElapsedTime");
    return origin.made_at + std::chrono::duration_cast<Instant::duration>(
                                std::chrono::duration<double, std::milli>(milliseconds));
  }

 private:
  int ordinal_;
  std::shared_ptr<SpareEvents> spares_;
  EventHandle handle_;
};

void StreamQueue::DestroyStream::operator()(cudaStream_t stream) const {
  check_release(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

StreamQueue::StreamQueue(int ordinal)
    : ordinal_(ordinal), spare_events_(std::make_shared<SpareEvents>()) {
  check(cudaSetDevice(ordinal), "cudaSetDevice");
  create_stream(0);
}

void StreamQueue::create_stream(int priority) {
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithPriority(&created, cudaStreamNonBlocking, priority),
        "cudaStreamCreateWithPriority");
  stream_.reset(created);
}

void StreamQueue::give_priority() {
  drain();
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(nullptr, &greatest), "cudaDeviceGetStreamPriorityRange");
  create_stream(greatest);
}

StreamQueue::~StreamQueue() {
  check_release(cudaStreamSynchronize(stream_.get()), "cudaStreamSynchronize");
}

cudaStream_t StreamQueue::stream() const {
  check(cudaSetDevice(ordinal_), "cudaSetDevice");
  return stream_.get();
}

Event StreamQueue::mark() {
  cudaStream_t current = stream();
  auto mark = std::make_shared<Mark>(ordinal_, spare_events_);
  check(cudaEventRecord(mark->handle(), current), "cudaEventRecord");
  return Event(std::move(mark));
}

void StreamQueue::after(const Event& event) {
  if (const auto* mark = dynamic_cast<const Mark*>(event.state())) {
    check(cudaStreamWaitEvent(stream(), mark->handle()), "cudaStreamWaitEvent");
  } else {
    event.wait();
  }
}

void StreamQueue::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "cudaMemcpyAsync");
}

void StreamQueue::copy_rows(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, std::size_t row_bytes, std::size_t rows) {
  check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault,
                          stream()),
        "cudaMemcpy2DAsync");
}

void StreamQueue::fill(void* to, std::uint8_t value, std::size_t bytes) {
  check(cudaMemsetAsync(to, value, bytes, stream()), "cudaMemsetAsync");
}

void StreamQueue::drain() { check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize"); }

cudaStream_t stream_of(Queue& queue) { return dynamic_cast<StreamQueue&>(queue).stream(); }

void give_priority(Queue& queue) { dynamic_cast<StreamQueue&>(queue).give_priority(); }

}  // namespace scalemark::cuda
