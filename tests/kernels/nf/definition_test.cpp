// The rule, the reference, the synthetic family and the numbering of tiles.

#include <algorithm>
#include <numeric>
#include <set>

#include "kernels/common/mix.hpp"
#include "kernels/nf/family.hpp"
#include "kernels/nf/reference.hpp"
#include "kernels/nf/triangle.hpp"
#include "kernels/nf/weights.hpp"
#include "tests/support/support.hpp"

namespace scalemark::nf {
namespace {

using Counts = std::vector<std::uint32_t>;

Counts counts_of(const std::vector<std::string>& rows, const NeighbourRule& rule) {
  std::vector<Symbol> symbols;
  for (const std::string& row : rows) {
    std::transform(row.begin(), row.end(), std::back_inserter(symbols), symbol_of);
  }
  return reference_counts({symbols.data(), static_cast<std::uint32_t>(rows.size()),
                           static_cast<std::uint32_t>(rows[0].size())},
                          rule);
}

std::vector<Symbol> symbols_of(const Family& family, int threads = 1) {
  std::vector<Symbol> symbols(std::size_t{family.rows} * family.columns);
  generate_family(family, symbols.data(), threads);
  return symbols;
}

TEST(NfRule, StrictAndInclusiveDifferOnlyAtATie) {
  EXPECT_EQ(NeighbourRule{}.required_matches(10), 9U);
  EXPECT_EQ(NeighbourRule{.inclusive = true}.required_matches(10), 8U);
  EXPECT_EQ(NeighbourRule{}.required_matches(683), 547U);
  EXPECT_EQ(NeighbourRule{.inclusive = true}.required_matches(683), 547U);
}

TEST(NfRule, IsExactForEighteenDecimalsAtTheColumnLimit) {
  constexpr std::uint64_t one = 1'000'000'000'000'000'000;
  EXPECT_EQ((NeighbourRule{one / 2 - 1, one}.required_matches(max_columns)), max_columns / 2);
  EXPECT_EQ((NeighbourRule{one / 2, one}.required_matches(max_columns)), max_columns / 2 + 1);
}

TEST(NfReference, CountsATieOnlyUnderAnInclusiveRule) {
  const std::vector<std::string> rows = {"ACDE-", "ACDF-", "ACDE-", "WWWWW"};
  EXPECT_EQ(counts_of(rows, {}), (Counts{2, 1, 2, 1}));
  EXPECT_EQ(counts_of(rows, {.inclusive = true}), (Counts{3, 3, 3, 1}));
}

TEST(NfReference, KeepsARowItsOwnNeighbourWhenNothingCanPass) {
  EXPECT_EQ(counts_of({"ACD", "ACD"}, {1, 1}), (Counts{1, 1}));
}

TEST(NfReference, UnderNongapAFragmentCountsItsParentButNotTheReverse) {
  const std::vector<std::string> rows = {"ACDEFGHIKL", "AC--------", "W---------", "----------"};
  EXPECT_EQ(counts_of(rows, {.nongap = true}), (Counts{1, 2, 1, 4}));
  EXPECT_EQ(counts_of(rows, {}), (Counts{1, 1, 2, 2}));
}

TEST(NfFamily, DependsOnTheSeedAlone) {
  EXPECT_EQ(symbols_of({120, 40, 7}, 1), symbols_of({120, 40, 7}, 3));
  EXPECT_NE(symbols_of({120, 40, 7}), symbols_of({120, 40, 8}));
}

TEST(NfFamily, StaysTheSameBetweenVersions) {
  std::string text;
  for (const Symbol symbol : symbols_of({2, 24, 1})) {
    text += letter_of(symbol);
  }
  EXPECT_EQ(text, "RSLNCIDMMICRICDC-LRKDSAMRSLMNIDMMICRICDC-RRKDSFM");
}

TEST(NfFamily, UsesTheAminoAcidsAndTheGap) {
  std::set<char> letters;
  for (const Symbol symbol : symbols_of({10, 300, 1})) {
    letters.insert(letter_of(symbol));
  }
  EXPECT_EQ(std::string(letters.begin(), letters.end()), "-ACDEFGHIKLMNPQRSTVWY");
}

TEST(NfFamily, GivesARowAboutFiftyRelativesAtTheExpectedIdentity) {
  const std::vector<Symbol> symbols = symbols_of({500, 683, 3});
  const AlignmentView alignment{symbols.data(), 500, 683};
  // Siblings agree where neither was redrawn, and by chance in one of 21 other columns.
  constexpr double sibling_identity = 0.81 + 0.19 / 21;
  const auto mean_neighbours = [&](std::uint64_t per_mille) {
    const Counts counts = reference_counts(alignment, {per_mille, 1000});
    return std::accumulate(counts.begin(), counts.end(), 0.0) / alignment.rows;
  };

  const double relatives = mean_neighbours(500);

  EXPECT_NEAR(relatives, 51, 3);
  EXPECT_NEAR(mean_neighbours(sibling_identity * 1000) / relatives, 0.5, 0.1);
}

TEST(NfTriangle, NumbersEveryTileOnce) {
  for (std::uint32_t blocks = 1; blocks <= 50; ++blocks) {
    const Triangle triangle{blocks};
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
    for (std::uint64_t index = 0; index < triangle.size(); ++index) {
      const Tile tile = triangle[index];
      ASSERT_LE(tile.row_block, tile.partner_block);
      ASSERT_LT(tile.partner_block, blocks);
      seen.emplace(tile.row_block, tile.partner_block);
    }
    EXPECT_EQ(seen.size(), blocks * (blocks + 1) / 2);
  }
}

TEST(NfPatch, HoldsEachOfItsTilesOnceAndKnowsWhichRowsAPartnerHasMet) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const std::uint64_t first = random_at(seed, 0) % 9;
    const Range rows{first, first + random_at(seed, 1) % 20};
    const bool has_corner = seed % 2 == 0;
    const std::uint64_t first_partner = rows.end + (has_corner ? 0 : seed % 3);
    const Range partners{first_partner, first_partner + 1 + random_at(seed, 2) % 40};
    const Patch patch = has_corner ? Patch::among({first, partners.end}, partners.begin)
                                   : Patch::between(rows, partners);
    std::vector<std::uint64_t> met(partners.end, first);
    for (std::uint64_t index = 0; index <= patch.size(); ++index) {
      for (std::uint32_t partner = partners.begin; partner < partners.end; ++partner) {
        ASSERT_EQ(patch.met_until(partner, index), met[partner]) << seed;
      }
      if (index < patch.size()) {
        ASSERT_GE(patch[index].partner_block, partners.begin) << seed;
        ASSERT_EQ(patch[index].row_block, met.at(patch[index].partner_block)++) << seed;
      }
    }
    for (std::uint64_t partner = partners.begin; partner < partners.end; ++partner) {
      EXPECT_EQ(met[partner], has_corner ? partner + 1 : rows.end) << seed;
    }
  }
}

TEST(NfPatch, FindsTheEdgesOfItsBandsInTheLargestAlignment) {
  constexpr std::uint32_t rows = 1'000'003;
  const Patch patch = Patch::between({0, rows}, {rows, divide_up(max_rows, 256)});
  for (std::uint64_t first = Triangle::band_blocks; first < patch.partners;
       first += Triangle::band_blocks) {
    ASSERT_EQ(patch[first * rows].partner_block, rows + first);
    ASSERT_EQ(patch[first * rows - 1].row_block, rows - 1);
  }
}

TEST(NfWeights, AreRoundedOnlyOnce) {
  EXPECT_EQ(sum_of_weights(std::vector<std::uint32_t>(10, 10)), 1.0);
  for (const std::uint32_t count : {1U, 3U, 49U, 1'000'003U, max_rows}) {
    EXPECT_EQ(sum_of_weights(std::vector<std::uint32_t>(1001, count)), 1001 * (1.0 / count));
  }
}

TEST(NfTriangle, KnowsWhichRowBlocksAPartnerHasMetBeforeAnyTile) {
  for (const std::uint32_t blocks : {1, 15, 16, 17, 37}) {
    const Triangle triangle{blocks};
    std::vector<std::uint32_t> met(blocks);
    for (std::uint64_t index = 0; index <= triangle.size(); ++index) {
      for (std::uint32_t partner = 0; partner < blocks; ++partner) {
        ASSERT_EQ(triangle.rows_met(partner, index), met[partner]);
      }
      if (index < triangle.size()) {
        ASSERT_EQ(triangle[index].row_block, met[triangle[index].partner_block]++);
      }
    }
  }
}

TEST(NfTrapezoid, CoversATallBandOnceExceptBelowTheDiagonalOfItsSquare) {
  for (const Range partners : {Range{1024, 30'001}, Range{0, 30'001}, Range{512, 1024}}) {
    const Band band{{1024, 20'480}, partners};
    std::multiset<std::pair<std::uint32_t, std::uint32_t>> seen;
    for_each_trapezoid(band, band_step, [&](const Trapezoid& tiles) {
      for (std::uint32_t index = 0; index < tiles.size(); ++index) {
        seen.emplace(tiles[index].row_block, tiles[index].partner_block);
      }
    });
    decltype(seen) expected;
    for (std::uint32_t row = 2; row < 40; ++row) {
      for (std::uint32_t partner = partners.begin / band_step; partner * band_step < partners.end;
           ++partner) {
        if (partner < 2 || partner >= row) {
          expected.emplace(row, partner);
        }
      }
    }
    EXPECT_EQ(seen, expected);
  }
}

TEST(NfTriangle, StaysExactUpToTheRowLimit) {
  const Triangle triangle{max_rows / 256 + 1};
  for (std::uint64_t trial = 0; trial < 2000; ++trial) {
    const auto bands = 1 + random_at(5, trial) % (triangle.blocks / Triangle::band_blocks - 1);
    const Triangle before{static_cast<std::uint32_t>(bands * Triangle::band_blocks)};
    const Tile last = triangle[before.size() - 1];
    const Tile next = triangle[before.size()];
    ASSERT_EQ(last.row_block, before.blocks - 1);
    ASSERT_EQ(last.partner_block, before.blocks - 1);
    ASSERT_EQ(next.row_block, 0U);
    ASSERT_EQ(next.partner_block, before.blocks);
  }
}

}  // namespace
}  // namespace scalemark::nf
