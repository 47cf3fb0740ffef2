#include <thread>

#include "kernels/backends/cuda/stream_queue.hpp"
#include "kernels/backends/cuda/wipe_backlog.hpp"
#include "kernels/common/cuda.hpp"

namespace scalemark {
namespace {

using cuda::check;

constexpr std::size_t least_huge_bytes = std::size_t{256} << 20;

/// It outlasts a CudaDevice, since each case has its own and inherits the last one's backlog.
WipeBacklog& wipe_backlog() {
  static WipeBacklog backlog;
  return backlog;
}

class CudaDevice final : public Device {
 public:
  CudaDevice(int ordinal, int threads) : ordinal_(ordinal), threads_(threads), queue_(ordinal) {}

  int ordinal() const { return ordinal_; }

  bool is_host() const override { return false; }
  int threads() const override { return threads_; }

  std::uint64_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  Buffer allocate(std::size_t bytes) override {
    void* data = nullptr;
    check_allocation(cudaMalloc(&data, bytes), "cudaMalloc", bytes);
    return {data, bytes, [bytes](void* memory) {
              cuda::check_release(cudaFree(memory), "cudaFree");
              wipe_backlog().add(bytes);
            }};
  }

  Buffer allocate_pinned(std::size_t bytes) override {
    if (bytes >= least_huge_bytes) {
      return pin_huge_pages(bytes);
    }
    // Smaller requests are packed into shared pages and would not be aligned.
    constexpr std::size_t least_bytes = 4096;
    void* data = nullptr;
    check_allocation(cudaMallocHost(&data, (bytes / least_bytes + 1) * least_bytes),
                     "cudaMallocHost", bytes);
    return {data, bytes,
            [](void* memory) { cuda::check_release(cudaFreeHost(memory), "cudaFreeHost"); }};
  }

  Queue& queue() override { return queue_; }

  void settle() override { std::this_thread::sleep_until(wipe_backlog().done_at()); }

 private:
  std::shared_ptr<Queue> make_queue() override {
    return std::make_shared<cuda::StreamQueue>(ordinal_);
  }

  /// The driver's own memory has small pages. Huge ones are pinned about ten times as fast, and
  /// threads that stride through them miss the TLB less often.
  Buffer pin_huge_pages(std::size_t bytes) const {
    if (bytes > available_host_bytes()) {
      throw OutOfMemory("cannot pin " + std::to_string(bytes) + " bytes of host memory");
    }
    const std::unique_ptr<Device> host = make_host_device(threads_);
    const auto memory = std::make_shared<Buffer>(host->allocate(bytes));
    host->fill(memory->data(), 0, bytes);
    check_allocation(cudaHostRegister(memory->data(), bytes, cudaHostRegisterDefault),
                     "cudaHostRegister", bytes);
    return {memory->data(), bytes, [memory](void* pinned) {
              cuda::check_release(cudaHostUnregister(pinned), "cudaHostUnregister");
            }};
  }

  static void check_allocation(cudaError_t status, const char* call, std::size_t bytes) {
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());  // Or the next launch would report it again.
      throw OutOfMemory(std::string(call) + " cannot allocate " + std::to_string(bytes) + " bytes");
    }
    check(status, call);
  }

  int ordinal_;
  int threads_;
  cuda::StreamQueue queue_;
};

}  // namespace

std::unique_ptr<Device> make_cuda_device(int ordinal, int threads) {
  return std::make_unique<CudaDevice>(ordinal, threads);
}

namespace cuda {

int attribute_of(Device& device, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, dynamic_cast<CudaDevice&>(device).ordinal()),
        "cudaDeviceGetAttribute");
  return value;
}

}  // namespace cuda
}  // namespace scalemark
