#include "kernels/precommit2/schedule.hpp"

#include <algorithm>

#include "kernels/precommit2/constants.hpp"

namespace scalemark::precommit2 {
namespace {

/// A partial round maps the S-box's output y and the other elements u to u' = u·B + y·v. With
/// u = r·basis, that is r'[0] = y + r·feedback and r'[i + 1] = r[i].
struct ShiftRegister {
  explicit ShiftRegister(const Matrix& mds) {
    const Matrix block = lower_block(mds);
    const Vector v = without_first(mds[0]);
    Matrix powers;
    Vector power = v;
    for (; powers.size() < v.size(); power = power * block) {
      powers.push_back(power);
    }
    feedback = power * inverse(powers);  // B's characteristic polynomial.
    std::ranges::reverse(feedback);
    for (basis = {v}; basis.size() < v.size();) {
      basis.push_back(basis.back() * block + v * (Element() - feedback[basis.size() - 1]));
    }
  }

  Matrix basis;
  Vector feedback;
};

/// Appends values to `table` and returns the place of the first.
std::uint16_t append(std::vector<Node>& table, const Matrix& values, const Element& factor) {
  const auto first = static_cast<std::uint16_t>(table.size());
  for (const Vector& row : values) {
    for (const Element& value : row) {
      table.push_back((value * factor).node());
    }
  }
  return first;
}

}  // namespace

Schedule::Schedule(int arity, int reduction_bits) {
  const Constants poseidon(arity);
  const Matrix& mds = poseidon.mds;
  const Matrix& added = poseidon.round_constants;
  const auto width = static_cast<std::uint16_t>(arity + 1);
  const Element row_factor = power_of_two(reduction_bits);
  const Element sbox_factor = power_of_two(1024);
  const ShiftRegister shift_register(mds);

  // Each holds the coefficients of one output after another: the transpose of a mixing matrix.
  const Matrix antidiagonals = {mds.front(), without_first(mds.back())};
  const Matrix entering = transposed(mds * with_unit_corner(inverse(shift_register.basis)));
  Matrix leaving = with_unit_corner(shift_register.basis) * mds;
  leaving[0] = leaving[0] * sbox_factor;
  leaving = transposed(leaving);
  Matrix shifting = {leaving[0], {sbox_factor}};
  std::ranges::copy(shift_register.feedback, std::back_inserter(shifting[1]));

  const Element both_factors = row_factor * sbox_factor;
  const Round full{width, width, 0, append(coefficients, antidiagonals, both_factors), 1};
  const Round enter{width, 1, 0, append(coefficients, entering, both_factors), width};
  const Round shift{2, 1, 1, append(coefficients, shifting, row_factor), width};
  const Round leave{width, width, 0, append(coefficients, leaving, row_factor), width};
  const Round last{1, 0, 0, static_cast<std::uint16_t>(full.first_coefficient + 1), 1};

  Vector opening = added[0];
  opening[0] = (opening[0] + Element(domain_tag(arity))).power(Node{{5}}) * sbox_factor.inverse();
  append(constants, {opening}, Element(1));
  const auto add_round = [&](Round round, Vector addends) {
    addends.resize(round.rows);
    round.first_constant = append(constants, {addends}, row_factor);
    rounds.push_back(round);
  };

  std::size_t next = 1;
  for (; next < full_rounds / 2; ++next) {
    add_round(full, added[next]);
  }
  // The register never sees a round constant. What they would have added up to is carried here.
  Vector owed = added[next++];
  for (int partial = 0; partial < partial_rounds(arity); ++partial) {
    add_round(partial == 0 ? enter : shift, {owed[0]});
    owed[0] = Element();
    owed = owed * mds + added[next++];
  }
  add_round(leave, owed);
  for (; next < added.size(); ++next) {
    add_round(full, added[next]);
  }
  add_round(last, {});
}

std::span<const Round> Schedule::shift_rounds() const {
  const auto first = std::ranges::find(rounds, 1, &Round::shifts);
  return {first, std::ranges::find(first, rounds.end(), 0, &Round::shifts)};
}

}  // namespace scalemark::precommit2
