#include <algorithm>

#include "kernels/precommit2/constants.hpp"
#include "kernels/precommit2/hasher.hpp"
#include "kernels/precommit2/schedule.hpp"
#include "kernels/precommit2/synthetic.hpp"
#include "kernels/precommit2/words.hpp"

namespace scalemark::precommit2 {
namespace {

using Limbs = std::array<std::uint64_t, 4>;
using Wide = unsigned __int128;

/// A row sums twelve products, so it takes one step more than a product to fall below 1.01 p.
constexpr int row_steps = 5;

/// The sum of the products that belong to one limb of a long number.
class LimbSum {
 public:
  void add(Wide term) { overflows_ += __builtin_add_overflow(low_, term, &low_) ? 1 : 0; }

  /// The share of `left` times `right`.
  void add_column(const Limbs& left, const Limbs& right, int column) {
#pragma GCC unroll 4
    for (int limb = 0; limb < 4; ++limb) {
      if (limb <= column && column - limb < 4) {
        add(Wide{left[limb]} * right[column - limb]);
      }
    }
  }

  std::uint64_t limb() const { return static_cast<std::uint64_t>(low_); }

  void advance() {
    low_ = low_ >> 64 | Wide{overflows_} << 64;
    overflows_ = 0;
  }

 private:
  Wide low_ = 0;
  std::uint64_t overflows_ = 0;
};

/// (addend + the sum of `terms` products) / 2^(64·steps) modulo p, less than p above the quotient.
template <int steps>
[[gnu::always_inline]] inline Limbs reduced_sum(const Limbs* left, const Limbs* right, int terms,
                                                const Limbs& addend = {}) {
  constexpr auto p = std::bit_cast<Limbs>(modulus());
  constexpr std::uint64_t minus_inverse_of_p = 0xfffffffeffffffff;
  std::array<std::uint64_t, steps> quotient{};
  Limbs result;
  LimbSum sum;
#pragma GCC unroll 9
  for (int column = 0; column < steps + 4; ++column) {
    sum.add(column < 4 ? addend[column] : 0);
    for (int term = 0; term < terms; ++term) {
      sum.add_column(left[term], right[term], column);
    }
#pragma GCC unroll 5
    for (int step = 0; step < steps; ++step) {
      if (step == column) {
        quotient[step] = sum.limb() * minus_inverse_of_p;
      }
      if (step <= column && column - step < 4) {
        sum.add(Wide{quotient[step]} * p[column - step]);
      }
    }
    if (column >= steps) {
      result[column - steps] = sum.limb();
    }
    sum.advance();
  }
  return result;
}

Limbs product(const Limbs& left, const Limbs& right) { return reduced_sum<4>(&left, &right, 1); }

/// From below 1.01 p, the powers stay below 1.98 p and so fit 256 bits.
Limbs fifth_power(const Limbs& value) {
  const Limbs square = product(value, value);
  return product(product(square, square), value);
}

class Poseidon {
 public:
  explicit Poseidon(int arity) : width_(arity + 1), schedule_(arity, 64 * row_steps) {
    for (const Node& coefficient : schedule_.coefficients) {
      coefficients_.push_back(std::bit_cast<Limbs>(coefficient));
    }
  }

  Node hash(const Node* inputs, std::uint64_t stride) const {
    State state;
    state[0] = std::bit_cast<Limbs>(schedule_.constants[0]);
    for (int element = 1; element < width_; ++element) {
      const Node& input = inputs[(element - 1) * stride];
      state[element] =
          fifth_power(std::bit_cast<Limbs>(canonical(input + schedule_.constants[element])));
    }
    for (const Round& round : schedule_.rounds) {
      run(round, state);
    }
    return canonical(std::bit_cast<Node>(state[0]));
  }

 private:
  using State = std::array<Limbs, arities.back() + 1>;

  void run(const Round& round, State& state) const {
    const State old = state;
    if (round.shifts != 0) {
      std::copy_n(&old[1], width_ - 2, &state[2]);
    }
    for (int row = 0; row < round.rows; ++row) {
      const Limbs value = reduced_sum<row_steps>(
          old.data(), &coefficients_[round.first_coefficient + row * round.row_stride], width_,
          std::bit_cast<Limbs>(schedule_.constants[round.first_constant + row]));
      state[row] = row < round.sboxes ? fifth_power(value) : value;
    }
  }

  int width_;
  Schedule schedule_;
  std::vector<Limbs> coefficients_;
};

class CpuHasher final : public Hasher {
 public:
  explicit CpuHasher(int threads) : threads_(threads), by_arity_(arities.begin(), arities.end()) {}

  void hash(const Preimages& preimages, Node* digests) override {
    const Poseidon& poseidon = by_arity_[arity_index(preimages.arity)];
#pragma omp parallel for num_threads(threads_) schedule(dynamic, 8) if (preimages.count > 8)
    for (std::uint64_t index = 0; index < preimages.count; ++index) {
      digests[index] =
          poseidon.hash(preimages.first + index * preimages.hash_stride, preimages.input_stride);
    }
  }

  void encode(const Node* data, const Node* labels, std::uint64_t count, Node* replica) override {
#pragma omp parallel for num_threads(threads_) if (count > 4096)
    for (std::uint64_t index = 0; index < count; ++index) {
      replica[index] = canonical(data[index] + labels[index]);
    }
  }

  void synthesise(std::uint64_t seed, int layers, Range nodes, Node* inputs) override {
    const SyntheticNodes synthetic(seed);
    const std::uint64_t count = nodes.size();
#pragma omp parallel for num_threads(threads_) if (count > 256)
    for (std::uint64_t index = 0; index < count; ++index) {
      for (int layer = 0; layer <= layers; ++layer) {
        inputs[layer * count + index] = synthetic.at(layer, nodes.begin + index);
      }
    }
  }

 private:
  int threads_;
  std::vector<Poseidon> by_arity_;
};

}  // namespace

std::unique_ptr<Hasher> make_cpu_hasher(int threads) {
  return std::make_unique<CpuHasher>(threads);
}

}  // namespace scalemark::precommit2
