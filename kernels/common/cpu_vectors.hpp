#pragma once

// The CPU's instructions that plain C++ does not reach. A SYCL runtime does without them, and
// compiles for the CPU at hand by itself.

#include <cstddef>

#if defined(__x86_64__) && !defined(SYCL_LANGUAGE_VERSION)
#define SCALEMARK_X86
#include <emmintrin.h>
#endif

namespace scalemark {

#ifdef SCALEMARK_X86
// These compile `function`, and all that it calls, for the vectors of that CpuFeatures member.

template <auto function, typename... Arguments>
[[gnu::flatten, gnu::target("avx2,bmi2,popcnt")]] void with_avx2(Arguments... arguments) {
  function(arguments...);
}

template <auto function, typename... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,bmi2,popcnt")]] void with_avx512(
    Arguments... arguments) {
  function(arguments...);
}
#endif

constexpr std::size_t cache_line_bytes = 64;

/// Writes a whole cache line without reading it first, and without evicting another.
inline void write_line_past_cache(void* to, const void* from) {
#ifdef SCALEMARK_X86
  for (std::size_t part = 0; part < cache_line_bytes / sizeof(__m128i); ++part) {
    _mm_stream_si128(static_cast<__m128i*>(to) + part,
                     _mm_loadu_si128(static_cast<const __m128i*>(from) + part));
  }
#else
  __builtin_memcpy(to, from, cache_line_bytes);
#endif
}

/// Other threads may see those lines only after this.
inline void finish_writes_past_cache() {
#ifdef SCALEMARK_X86
  _mm_sfence();
#endif
}

}  // namespace scalemark
