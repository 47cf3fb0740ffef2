#pragma once

#include <cuda_runtime_api.h>

#include "kernels/common/device.hpp"

namespace scalemark::cuda {

/// Throws an error that names `call` unless `status` is success.
void check(cudaError_t status, const char* call);

/// Follows every kernel launch.
inline void check_launch(const char* kernel) { check(cudaGetLastError(), kernel); }

/// For destructors, which cannot throw: reports a failure on standard error.
void check_release(cudaError_t status, const char* call) noexcept;

// These take a CUDA device, or one of its queues.
cudaStream_t stream_of(Queue& queue);
/// The stream of the main queue.
inline cudaStream_t stream_of(Device& device) { return stream_of(device.queue()); }
/// Lets the blocks of the queue's kernels start before the waiting blocks of other queues. It
/// replaces the stream, so call it before the queue is in use.
void give_priority(Queue& queue);
int attribute_of(Device& device, cudaDeviceAttr attribute);

}  // namespace scalemark::cuda
