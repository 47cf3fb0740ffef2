#pragma once

#include <memory>
#include <type_traits>

#include "kernels/common/cuda.hpp"

namespace scalemark::cuda {

/// A stream that does not synchronise with the default stream. Each call makes its GPU the calling
/// thread's current one.
class StreamQueue final : public Queue {
 public:
  explicit StreamQueue(int ordinal);
  ~StreamQueue() override;

  cudaStream_t stream() const;
  void give_priority();

  Event mark() override;
  void after(const Event& event) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t rows) override;
  void fill(void* to, std::uint8_t value, std::size_t bytes) override;
  void drain() override;

 private:
  class Mark;
  struct SpareEvents;
  struct DestroyStream {
    void operator()(cudaStream_t stream) const;
  };

  void create_stream(int priority);

  int ordinal_;
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, DestroyStream> stream_;
  std::shared_ptr<SpareEvents> spare_events_;
};

}  // namespace scalemark::cuda
