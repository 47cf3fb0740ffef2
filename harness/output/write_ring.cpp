#include "harness/output/write_ring.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "harness/output/random_access_file.hpp"

namespace scalemark {

WriteRing::Slot::Slot(Device& device, std::byte* data)
    : device_(device), data_(data), copies_(device.is_host() ? nullptr : device.add_queue()) {}

void WriteRing::Slot::copy(void* to, const void* from, std::size_t bytes, const Event& after) {
  after.wait(Waiting::sleep);
  Queue& queue = copies_ ? *copies_ : device_.queue();
  queue.copy(to, from, bytes);
  queue.drain();
}

WriteRing::WriteRing(Device& device, RingShape shape)
    : device_(device), shape_(shape), threads_(std::max(shape.slots, 0)) {
  if (shape.slots < 1 || shape.slot_bytes == 0 || shape.slot_bytes % io_block_bytes() != 0) {
    throw std::invalid_argument("a write ring needs at least one slot of whole pages");
  }
  memory_ = device.allocate_pinned(shape.bytes());
  for (int slot = 0; slot < shape.slots; ++slot) {
    free_slots_.push_back(
        &slots_.emplace_back(device, memory_.as<std::byte>() + slot * shape.slot_bytes));
  }
}

Event WriteRing::run(std::function<void(Slot&)> task) {
  const auto end = std::make_shared<HostSignal>();
  threads_.submit([this, end, task = std::move(task)] {
    std::unique_lock lock(mutex_);
    Slot* const slot = free_slots_.back();
    free_slots_.pop_back();
    lock.unlock();
    std::exception_ptr failure;
    try {
      task(*slot);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    free_slots_.push_back(slot);
    end->pass(failure);
  });
  return Event(end);
}

}  // namespace scalemark
