#pragma once

// What the CPU's plotter builds from kernels/common/cpu_vectors.hpp.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/common/cpu_features.hpp"
#include "kernels/common/cpu_vectors.hpp"

namespace scalemark::plot {

template <typename Work>
void call(const Work* work) {
  (*work)();
}

/// Compiles `work` again for each kind of vector, with BMI2's cheap shifts. As a function of its
/// own, a hot loop also keeps more of its values in registers.
template <typename Work>
void run_with([[maybe_unused]] CpuFeatures features, const Work& work) {
#ifdef SCALEMARK_X86
  if (features.avx2) {
    return features.avx512 ? with_avx512<call<Work>>(&work) : with_avx2<call<Work>>(&work);
  }
#endif
  work();
}

constexpr std::uint32_t mask_bits = 32;

/// Bit i is `test(i)`. The compiler vectorises this loop, but only if it does not unroll it first.
template <typename Test>
std::uint32_t mask_of(const Test& test) {
  std::uint32_t mask = 0;
#pragma GCC unroll 1
  for (std::uint32_t index = 0; index < mask_bits; ++index) {
    mask |= static_cast<std::uint32_t>(test(index)) << index;
  }
  return mask;
}

template <typename Value>
[[gnu::always_inline]] inline void prefetch([[maybe_unused]] const Value* values,
                                            [[maybe_unused]] std::size_t count = 1) {
#ifndef SYCL_LANGUAGE_VERSION
  for (std::size_t index = 0; index < count; index += cache_line_bytes / sizeof(Value)) {
    __builtin_prefetch(values + index);
  }
#endif
}

/// Past the cache, if the values make up whole lines.
template <typename Value>
void copy_past_cache(const Value* from, std::size_t count, Value* to) {
  if ((reinterpret_cast<std::uintptr_t>(to) | count * sizeof(Value)) % cache_line_bytes != 0) {
    std::copy_n(from, count, to);
    return;
  }
  for (std::size_t index = 0; index < count; index += cache_line_bytes / sizeof(Value)) {
    write_line_past_cache(to + index, from + index);
  }
}

}  // namespace scalemark::plot
