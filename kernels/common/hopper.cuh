#pragma once

// The instructions of sm_90a for matrix products and the copies that feed them.

#include <cstdint>

#include "kernels/common/shared_address.cuh"

namespace scalemark::hopper {

/// A barrier in shared memory that counts arrivals and copied bytes, in phases of alternating
/// parity.
class Barrier {
 public:
  __device__ void initialise(std::uint32_t arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)),
                 "r"(arrivals)
                 : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }

  __device__ void arrive_expecting(std::uint32_t bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  /// Arrives at this barrier's counterpart in a thread block of the cluster.
  __device__ void arrive_in(std::uint32_t block) {
    std::uint32_t remote = 0;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(remote)
        : "r"(shared_address(this)), "r"(block));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(remote) : "memory");
  }

  __device__ void wait(std::uint32_t parity) {
    std::uint32_t complete = 0;
    do {
      asm volatile(
          "{ .reg .pred done; mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;"
          "selp.u32 %0, 1, 0, done; }"
          : "=r"(complete)
          : "r"(shared_address(this)), "r"(parity)
          : "memory");
    } while (complete == 0);
  }

 private:
  std::uint64_t state_;
};

__device__ inline void synchronise_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ inline void copy_to_shared(void* to, const void* from, std::uint32_t bytes,
                                      Barrier& done) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(&done))
      : "memory");
}

/// Reads once, and writes to the same place in both thread blocks of the cluster.
__device__ inline void copy_to_both(void* to, const void* from, std::uint32_t bytes,
                                    Barrier& done) {
  constexpr std::uint16_t both_blocks = 0b11;
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1], %2, [%3], %4;" ::"r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(&done)), "h"(both_blocks)
      : "memory");
}

/// A row of an operand in shared memory is a panel, of which one product takes a slice.
constexpr std::uint32_t panel_bits = 1024;
constexpr std::uint32_t slice_bits = 256;

/// What to add to a description for each further slice.
constexpr std::uint32_t slice_offset = slice_bits / 8 / 16;

/// The part of an operand's description that says where it begins in shared memory.
__device__ __forceinline__ std::uint32_t describe_start(const void* first) {
  // Above these bits, an address tells the thread block's place in the cluster.
  constexpr std::uint32_t offset_bits = 0x3ffff;
  return (shared_address(first) & offset_bits) / 16;
}

/// Names the first slice of panel rows in shared memory, which begin at a multiple of 1024 bytes.
__device__ inline std::uint64_t describe(const std::uint32_t* rows) {
  constexpr std::uint64_t swizzle_128_bytes = std::uint64_t{1} << 62;
  constexpr std::uint64_t eight_rows_stride = std::uint64_t{8 * panel_bits / 8 / 16} << 32;
  return swizzle_128_bytes | eight_rows_stride | describe_start(rows);
}

// Inline assembly has no way to name an array of registers.
#define SCALEMARK_EIGHT(strip, first)                                                              \
  "+r"(strip.values[first]), "+r"(strip.values[first + 1]), "+r"(strip.values[first + 2]),         \
      "+r"(strip.values[first + 3]), "+r"(strip.values[first + 4]), "+r"(strip.values[first + 5]), \
      "+r"(strip.values[first + 6]), "+r"(strip.values[first + 7])
#define SCALEMARK_STRIP(strip)                                                            \
  SCALEMARK_EIGHT(strip, 0), SCALEMARK_EIGHT(strip, 8), SCALEMARK_EIGHT(strip, 16),       \
      SCALEMARK_EIGHT(strip, 24), SCALEMARK_EIGHT(strip, 32), SCALEMARK_EIGHT(strip, 40), \
      SCALEMARK_EIGHT(strip, 48), SCALEMARK_EIGHT(strip, 56)

/// Starts counting the common bits of 64 rows and 256 partners in one slice. Four warps take part.
/// A Strip has 64 accumulators in its member `values`.
template <typename Strip>
__device__ __forceinline__ void multiply(Strip (&strips)[2], std::uint64_t rows,
                                         std::uint64_t partners, bool accumulate) {
  asm volatile(
      "{ .reg .pred accumulate; setp.ne.u32 accumulate, %130, 0;"
      "wgmma.mma_async.sync.aligned.m64n256k256.s32.b1.b1.and.popc {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, "
      "%14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, "
      "%28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, "
      "%42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, "
      "%56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, "
      "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, "
      "%84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, "
      "%98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, "
      "%126, %127"
      "}, %128, %129, accumulate; }"
      : SCALEMARK_STRIP(strips[0]), SCALEMARK_STRIP(strips[1])
      : "l"(rows), "l"(partners), "r"(static_cast<std::uint32_t>(accumulate)));
}

/// Comes between a thread's stores to shared memory and the barrier before products read them.
__device__ inline void show_stores_to_products() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void close_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Closes a group of products, and waits for those before it.
__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

/// Naming the strips keeps the compiler from reading them any earlier.
template <typename Strip>
__device__ __forceinline__ void finish_products(Strip (&strips)[2]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;"
               : SCALEMARK_STRIP(strips[0]), SCALEMARK_STRIP(strips[1])::"memory");
}

#undef SCALEMARK_STRIP
#undef SCALEMARK_EIGHT

}  // namespace scalemark::hopper
