// One set of tests for every kernel of every back end, against the reference.

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include "kernels/common/mix.hpp"
#include "kernels/nf/family.hpp"
#include "kernels/nf/kernel_list.hpp"
#include "kernels/nf/reference.hpp"
#include "tests/support/support.hpp"

namespace scalemark::nf {

void PrintTo(const Kernel& kernel, std::ostream* out) { *out << kernel.name; }

namespace {

using Counts = std::vector<std::uint32_t>;

/// Near copies and fragments of a few parents, whose columns hold from 1 to 27 symbols.
std::vector<Symbol> awkward_symbols(const Task& task, std::uint64_t seed) {
  std::vector<Symbol> symbols(std::size_t{task.rows} * task.columns, gap);
  for (std::uint64_t row = 0; row < task.rows; ++row) {
    const std::uint64_t nature = random_at(seed, row);
    const std::uint64_t parent = nature % 3;
    const std::uint64_t mutation_percent = (nature >> 8) % 30;
    const bool fragment = (nature >> 16) % 4 == 0;
    const std::uint64_t length = fragment ? (nature >> 24) % 5 * task.columns / 5 : task.columns;
    for (std::uint64_t column = 0; column < length; ++column) {
      const std::uint64_t variety = random_at(seed + 1, column);
      const std::uint64_t own = random_at(nature, column);
      const std::uint64_t drawn =
          own % 100 < mutation_percent ? own >> 8 : random_at(variety, parent);
      symbols[row * task.columns + column] =
          ((variety >> 8) + drawn % (1 + variety % symbol_count)) % symbol_count;
    }
  }
  return symbols;
}

class NfCounter : public testing::TestWithParam<Kernel> {
 protected:
  void SetUp() override {
    if (GetParam().on_gpu) {
      SCALEMARK_SKIP_WITHOUT_GPU();
    }
    device_ = GetParam().on_gpu ? make_cuda_device(0) : make_host_device(2);
    if (!make({1, 1})) {
      GTEST_SKIP() << "this processor lacks the kernel's instructions";
    }
  }

  std::unique_ptr<Counter> make(Task task) const {
    task.design = GetParam().design;
    return GetParam().make(*device_, task);
  }

  void prepare(const Task& task, std::vector<Symbol> symbols) {
    task_ = task;
    counter_ = make(task);
    reload(std::move(symbols));
  }

  void reload(std::vector<Symbol> symbols) {
    symbols_ = std::move(symbols);
    counter_->load(symbols_.data());
    counter_->pack();
  }

  AlignmentView alignment() const { return {symbols_.data(), task_.rows, task_.columns}; }

  /// What `write` leaves in poisoned device memory, beyond which it must not reach.
  Counts written(std::size_t size, const std::function<void(std::uint32_t*)>& write) const {
    Counts values(size + 2);
    const Buffer buffer = device_->allocate(values.size() * sizeof(std::uint32_t));
    device_->fill(buffer.data(), 0xff, buffer.bytes());
    write(buffer.as<std::uint32_t>() + 1);
    device_->copy(values.data(), buffer.data(), buffer.bytes());
    EXPECT_EQ(values.front() & values.back(), ~0U);
    return {values.begin() + 1, values.end() - 1};
  }

  Counts counts(std::uint32_t parts = 1) const {
    Counts sums(task_.rows);
    for (std::uint32_t part = 0; part < parts; ++part) {
      const Counts share = written(task_.rows, [&](std::uint32_t* out) {
        counter_->count({part, parts}, out);
      });
      std::transform(sums.begin(), sums.end(), share.begin(), sums.begin(), std::plus());
    }
    return sums;
  }

  void expect_reference_counts(std::uint32_t parts = 1) const {
    EXPECT_TRUE(counts(parts) == reference_counts(alignment(), task_.rule))
        << task_.rows << " x " << task_.columns << " in " << parts << " parts, threshold "
        << task_.rule.numerator << "/" << task_.rule.denominator << ", inclusive "
        << task_.rule.inclusive << ", nongap " << task_.rule.nongap;
  }

  /// Poisoned device memory for `rows` of cells, followed by one more row that must stay so.
  struct Sheet {
    Buffer memory;
    Cells cells;
  };

  Sheet make_sheet(std::uint64_t rows, std::uint64_t width) const {
    const std::uint64_t pitch = pitch_for(width * cell_bytes_for(task_.columns));
    Buffer memory = device_->allocate((rows + 1) * pitch);
    device_->fill(memory.data(), 0xff, memory.bytes());
    const Cells cells{memory.as<std::byte>(), pitch};
    return {std::move(memory), cells};
  }

  Counts read_sheet(const Sheet& sheet, std::uint64_t width) const {
    std::vector<std::uint8_t> bytes(sheet.memory.bytes());
    device_->copy(bytes.data(), sheet.memory.data(), bytes.size());
    const std::uint64_t pitch = sheet.cells.pitch_bytes;
    const std::uint32_t cell_bytes = cell_bytes_for(task_.columns);
    EXPECT_EQ(std::count(bytes.end() - pitch, bytes.end(), 0xff),
              static_cast<std::ptrdiff_t>(pitch));
    Counts cells;
    for (std::uint64_t start = 0; start + pitch < bytes.size(); start += pitch) {
      for (std::uint64_t cell = 0; cell < width; ++cell) {
        std::memcpy(&cells.emplace_back(0), &bytes[start + cell * cell_bytes], cell_bytes);
      }
    }
    return cells;
  }

  Counts reference_cells(Range rows, Range partners, bool condensed = false) const {
    Counts cells;
    for (std::uint64_t row = rows.begin; row < rows.end; ++row) {
      for (std::uint64_t partner = condensed ? row + 1 : partners.begin; partner < partners.end;
           ++partner) {
        cells.push_back(reference_matches(alignment(), task_.rule, row, partner));
      }
    }
    return cells;
  }

  void expect_reference_band(Band band, std::uint32_t* counts = nullptr) const {
    const auto [rows, partners] = std::pair(band.rows, band.partners);
    SCOPED_TRACE(testing::Message()
                 << "from row " << rows.begin << " and partner " << partners.begin);
    const Range later{rows.end, task_.rows};
    const bool condensed = band.condensed;
    const bool keeps_below = !condensed && partners.begin == rows.begin;
    const Counts expected = reference_cells(rows, partners, condensed);
    const std::uint64_t width = condensed ? expected.size() : partners.size();
    const Sheet cells = make_sheet(condensed ? 1 : rows.size(), width);
    const Sheet below = make_sheet(later.size(), rows.size());
    band.cells = cells.cells;
    band.below = keeps_below ? below.cells : Cells{};

    counter_->match(band, counts);

    EXPECT_TRUE(read_sheet(cells, width) == expected);
    if (keeps_below) {
      EXPECT_TRUE(read_sheet(below, rows.size()) == reference_cells(later, rows));
    }
  }

  std::unique_ptr<Device> device_;
  Task task_;
  std::vector<Symbol> symbols_;
  std::unique_ptr<Counter> counter_;
};

TEST_P(NfCounter, AgreesWithTheReferenceAtTheEdgesOfItsBlocks) {
  const std::pair<std::uint32_t, std::uint32_t> shapes[] = {{1, 1},    {2, 5},     {127, 255},
                                                            {129, 16}, {256, 128}, {257, 33},
                                                            {512, 1},  {513, 130}, {70, 1023}};
  for (const auto& [rows, columns] : shapes) {
    for (const bool nongap : {false, true}) {
      const Task task{rows, columns, {.nongap = nongap}};
      prepare(task, awkward_symbols(task, rows));
      expect_reference_counts();
    }
  }
}

TEST_P(NfCounter, AgreesWithTheReferenceForRandomRulesAndShares) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    auto draw = [seed, position = 0](std::uint32_t limit) mutable {
      return static_cast<std::uint32_t>(random_at(seed, position++) % limit);
    };
    const Task task{1 + draw(1100), 5 + 5 * draw(20), {draw(21), 20, draw(2) == 0, seed % 2 == 0}};
    prepare(task, awkward_symbols(task, seed));
    expect_reference_counts(GetParam().design == Design::tuned ? 1 + draw(8) : 1);
  }
}

TEST_P(NfCounter, HandlesThresholdsThatAllOrNonePass) {
  for (const NeighbourRule& rule : {NeighbourRule{0, 1, true}, NeighbourRule{0, 1, true, true},
                                    NeighbourRule{1, 1, true}, NeighbourRule{1, 1, false}}) {
    prepare({600, 31, rule}, std::vector<Symbol>(600 * 31, symbol_of('Z')));
    EXPECT_EQ(counts(), Counts(600, rule.inclusive ? 600 : 1));
  }
}

TEST_P(NfCounter, SplitsThePairsEvenly) {
  if (GetParam().design == Design::baseline) {
    GTEST_SKIP() << "the baseline has one share";
  }
  constexpr std::uint32_t rows = 10'000;
  constexpr std::uint32_t parts = 3;
  prepare({rows, 1}, std::vector<Symbol>(rows));
  for (std::uint32_t part = 0; part < parts; ++part) {
    const Counts share = written(rows, [&](std::uint32_t* out) {
      counter_->count({part, parts}, out);
    });
    EXPECT_NEAR(std::accumulate(share.begin(), share.end(), 0.0) / rows / rows, 1.0 / parts, 0.03);
  }
}

TEST_P(NfCounter, MakesEveryRowANeighbourOfRowsWithoutResidues) {
  prepare({300, 9, {.nongap = true}}, std::vector<Symbol>(300 * 9, gap));
  EXPECT_EQ(counts(), Counts(300, 300));
}

TEST_P(NfCounter, KeepsNothingOfAnEarlierAlignment) {
  const Task task{300, 90};
  std::vector<Symbol> family(300 * 90);
  generate_family({300, 90, 1}, family.data(), 1);
  prepare(task, family);
  expect_reference_counts();
  reload(awkward_symbols(task, 2));
  expect_reference_counts();
}

TEST_P(NfCounter, CountsArcByArcWhetherOrNotAnArcBringsNewSymbols) {
  constexpr std::uint64_t block_rows = PieceCounter::block_rows;
  constexpr std::uint64_t blocks = 40;
  if (make({1, 1})->in_pieces() == nullptr) {
    GTEST_SKIP() << "it takes only whole alignments";
  }
  // The rows are short, long, and short only until the last arc, which goes round to block 0.
  for (const std::uint32_t columns : {40, 700, 400}) {
    const Task task{blocks * block_rows - 200, columns, {.nongap = columns == 700}};
    const auto byte_at = [&](std::uint64_t block) {
      return std::min<std::uint64_t>(block * block_rows, task.rows) * columns;
    };
    std::vector<Symbol> symbols = awkward_symbols(task, columns);
    Symbol* const first = symbols.data() + byte_at(19);
    std::transform(first, first + byte_at(9), first, [](Symbol symbol) { return symbol % 8; });
    std::copy_n(first, byte_at(9), first + byte_at(9));
    prepare(task, std::move(symbols));
    const Counts expected = counts();
    PieceCounter& counter = *counter_->in_pieces();
    const auto bring = [&](Range run) {
      device_->copy(counter.symbols() + byte_at(run.begin),
                    alignment().symbols + byte_at(run.begin),
                    byte_at(run.end) - byte_at(run.begin));
    };
    device_->fill(counter.symbols(), gap, alignment().bytes());
    counter_->pack();

    const Counts found = written(task.rows, [&](std::uint32_t* out) {
      device_->fill(out, 0, task.rows * sizeof *out);
      bring({19, 28});
      counter.pack_arc({19, 28}, 0);
      counter.count_patches({Patch::among({19, 28})}, out);
      bring({28, 37});
      counter.pack_arc({19, 37}, 9);
      counter.count_patches({Patch::among({19, 37}, 28)}, out);
      bring({37, blocks});
      bring({0, 19});
      counter.pack_arc({19, blocks + 19}, 18);
      counter.count_patches({Patch::among({19, blocks}, 37)}, out);
      counter.count_patches({Patch::between({0, 5}, {19, blocks}), Patch::among({0, 19})}, out);
      counter.count_patches({Patch(), Patch::between({5, 19}, {19, blocks})}, out);
      counter.count_patches({}, out);
    });

    EXPECT_TRUE(found == expected) << columns << " columns";
  }
}

TEST_P(NfCounter, WeighsAsTheHostDoesToTheLastBit) {
  const Buffer parts = device_->allocate_pinned(sizeof(WeightParts));
  for (const std::size_t rows : {100'003, 513, 1}) {
    Counts values(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      values[row] = 1 + (random_at(rows, row) % max_rows >> row % 31);
    }
    const Buffer on_device = device_->allocate(rows * sizeof(std::uint32_t));
    device_->copy(on_device.data(), values.data(), on_device.bytes());

    make({1, 1})->weigh({on_device.as<std::uint32_t>(), rows}, parts.as<WeightParts>());
    device_->drain();

    EXPECT_EQ(parts.as<WeightParts>()->value(), sum_of_weights(values));
  }
}

TEST_P(NfCounter, WritesBandsOfEveryShapeAndCountsMeanwhile) {
  const bool can_count = GetParam().design == Design::tuned;
  const Range early{0, 1024};
  const Range late{1024, 1061};
  const Range all{0, 1061};
  const std::vector<std::vector<Band>> coverings{
      {{early, all}, {late, late}, {late, {512, 1024}}},
      {{{0, 512}, all}, {{512, 1061}, all}},
      {{.rows = early, .partners = all, .condensed = true},
       {.rows = late, .partners = late, .condensed = true}}};
  for (const std::vector<Band>& bands : coverings) {
    const Task task{1061, 37, {.nongap = bands.size() == 3}};
    prepare(task, awkward_symbols(task, 3));
    const Counts found = written(task.rows, [&](std::uint32_t* out) {
      device_->fill(out, 0, task.rows * sizeof *out);
      for (const Band& band : bands) {
        expect_reference_band(band, can_count ? out : nullptr);
      }
    });
    EXPECT_TRUE(!can_count || found == reference_counts(alignment(), task.rule));
  }
}

TEST_P(NfCounter, WritesBandsOfWideCells) {
  if (GetParam().design == Design::baseline && !GetParam().on_gpu) {
    GTEST_SKIP() << "it would take too long";
  }
  // Row r is all A up to column r, so two rows differ in as many columns as lie between them.
  const Task task{515, 0x10000};
  std::vector<Symbol> symbols(std::size_t{task.rows} * task.columns, symbol_of('C'));
  Counts expected;
  for (std::uint32_t row = 0; row < task.rows; ++row) {
    std::fill_n(&symbols[std::size_t{row} * task.columns], row, symbol_of('A'));
    for (std::uint32_t partner = 0; partner < task.rows; ++partner) {
      expected.push_back(task.columns - (std::max(row, partner) - std::min(row, partner)));
    }
  }
  prepare(task, std::move(symbols));
  const Sheet sheet = make_sheet(task.rows, task.rows);

  counter_->match({{0, task.rows}, {0, task.rows}, sheet.cells}, nullptr);

  EXPECT_TRUE(read_sheet(sheet, task.rows) == expected);
}

TEST_P(NfCounter, CountsAllOfABandThatNeedsSeveralLaunches) {
  if (!GetParam().on_gpu || GetParam().design == Design::baseline) {
    GTEST_SKIP() << "only the tuned GPU kernels divide a band";
  }
  const Family family{330'001, 12};
  std::vector<Symbol> symbols(std::size_t{family.rows} * family.columns);
  generate_family(family, symbols.data(), 2);
  prepare({family.rows, family.columns, {1, 5}}, std::move(symbols));
  const Range rows{0, 4096};
  const Sheet sheet = make_sheet(rows.size(), family.rows);

  const Counts found = written(family.rows, [&](std::uint32_t* out) {
    device_->fill(out, 0, family.rows * sizeof *out);
    counter_->match({rows, {0, family.rows}, sheet.cells}, out);
  });

  EXPECT_TRUE(std::equal(found.data(), found.data() + rows.end, counts().begin()));
}

TEST_P(NfCounter, CountsShortRowsOfEveryLength) {
  if (!GetParam().on_gpu || GetParam().design == Design::baseline) {
    GTEST_SKIP() << "only the tuned GPU kernels choose their code by the length";
  }
  // A family of 21 symbols gains a slice with every 12 columns. The largest needs two launches.
  for (std::uint32_t columns = 10; columns < 220; columns += 12) {
    const Family family{columns == 130 ? 110'001U : 5'003U, columns, columns};
    std::vector<Symbol> symbols(std::size_t{family.rows} * columns);
    generate_family(family, symbols.data(), 2);
    // At the lower threshold nearly all pairs pass, which fills the kernel's small counters.
    const NeighbourRule rule{columns % 5 == 0 ? 0U : 4U, 5, false, columns % 7 == 1};
    prepare({family.rows, columns, rule}, std::move(symbols));

    const Counts found = counts(1 + columns % 5);

    for (std::uint32_t row = family.rows - 1; row < family.rows; row -= family.rows / 41) {
      ASSERT_EQ(found[row], reference_count(alignment(), rule, row))
          << columns << " columns, row " << row;
    }
  }
}

TEST_P(NfCounter, TellsOneMatchApartAtTheColumnLimit) {
  std::vector<Symbol> symbols(3 * max_columns);
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    symbols[index] = index % max_columns % symbol_count;
  }
  symbols.back() ^= 1;
  prepare({3, max_columns, {1, 1, true}}, symbols);
  EXPECT_EQ(counts(), (Counts{2, 2, 1}));
  expect_reference_band({{0, 3}, {0, 3}});
  expect_reference_band({.rows = {0, 3}, .partners = {0, 3}, .condensed = true});
}

TEST_P(NfCounter, CountsALargeFamily) {
  if (GetParam().design == Design::baseline || !(GetParam().on_gpu || test::long_tests_wanted())) {
    GTEST_SKIP() << "for tuned kernels; on a CPU, set SCALEMARK_LONG_TESTS";
  }
  const bool huge = GetParam().on_gpu && test::long_tests_wanted();
  const Family family{huge ? 1'000'000U : 6'000U, 683, 1};
  std::vector<Symbol> symbols(std::size_t{family.rows} * family.columns);
  generate_family(family, symbols.data(), 2);
  prepare({family.rows, family.columns}, std::move(symbols));

  const Counts found = counts(2);

  for (std::uint32_t row = family.rows - 1; row < family.rows;
       row -= family.rows / (huge ? 7 : 97)) {
    EXPECT_EQ(found[row], reference_count(alignment(), {}, row)) << "row " << row;
  }
}

TEST_P(NfCounter, RefusesArgumentsOutsideItsLimits) {
  const auto expect_refusal = [](const std::function<void()>& action, const char* cause) {
    EXPECT_TRUE(test::contains(test::message_of<std::invalid_argument>(action), cause));
  };
  prepare({4, 4}, std::vector<Symbol>(16));
  expect_refusal([&] { make({0, 4}); }, "rows, not 0");
  expect_refusal([&] { make({4, max_columns + 1}); }, "1 to 1048576 columns");
  expect_refusal([&] { make({4, 4, {6, 5}}); }, "from 0 to 1");
  expect_refusal([&] { counter_->count({2, 2}, nullptr); }, "no part 2");
  expect_refusal([&] { counter_->match({{0, 5}}, nullptr); }, "outside");
  expect_refusal([&] { counter_->match({{1, 4}, {0, 4}}, nullptr); }, "multiples of 512");
  expect_refusal([&] { counter_->match({{0, 4}, {0, 3}}, nullptr); }, "reach the last row");
  expect_refusal([&] { counter_->match({{0, 4}, {0, 4}}, nullptr); }, "pitch is too small");
  if (GetParam().design == Design::baseline) {
    expect_refusal([&] { counter_->count({0, 2}, nullptr); }, "cannot be split");
  }
}

INSTANTIATE_TEST_SUITE_P(, NfCounter, testing::ValuesIn(all_kernels()),
                         testing::PrintToStringParamName());

TEST(NfMemory, GrowsWithRowsTimesColumnsExceptForTheBaseline) {
  for (const bool on_gpu : {false, true}) {
    EXPECT_LT(counter_bytes({1'000'000, 683}, on_gpu), 5 * 683'000'000ULL);
    EXPECT_GT(counter_bytes({1'000'000, 683, {}, Design::baseline}, on_gpu), 1'000'000'000'000ULL);
  }
}

}  // namespace
}  // namespace scalemark::nf
