#include <algorithm>

#include "kernels/common/mix.hpp"
#include "kernels/precommit2/constants.hpp"
#include "kernels/precommit2/cuda/tiles.hpp"
#include "kernels/precommit2/reference.hpp"
#include "tests/kernels/precommit2/back_ends.hpp"

namespace scalemark::precommit2 {
namespace {

/// Below p, with many words that provoke carries.
std::vector<Node> awkward_nodes(std::size_t count, std::uint64_t seed) {
  std::vector<Node> nodes;
  for (std::uint64_t position = 0; nodes.size() < count;) {
    Node node{};
    for (int word = 0; word < node_words; ++word) {
      const std::uint64_t random = random_at(seed, position++);
      const Words<5> choices = {0, 1, ~0U, modulus().words[word],
                                static_cast<std::uint32_t>(random >> 32)};
      node.words[word] = choices[random % choices.size()];
    }
    if (is_below_modulus(node)) {
      nodes.push_back(node);
    }
  }
  return nodes;
}

TEST(Precommit2Words, SboxIsTheFifthPowerUpToTheLargestInput) {
  std::vector<Node> nodes = awkward_nodes(1000, 1);
  Node largest{};
  largest.words.fill(~0U);
  largest.words.back() >>= 1;
  nodes.insert(nodes.end(), {Node{}, modulus(), largest});
  const Element lost_factor = power_of_two(1024);
  for (const Node& node : nodes) {
    ASSERT_EQ(Element(sbox(node)) * lost_factor, Element(node).power(Node{{5}}));
  }
}

TEST(Precommit2Words, AWideProductKeepsEveryCarry) {
  std::vector<Node> nodes = awkward_nodes(1000, 5);
  Node ones{};
  ones.words.fill(~0U);
  nodes.insert(nodes.end(), {ones, ones});
  const Element upper_factor = power_of_two(256);
  for (std::size_t index = 0; index + 1 < nodes.size(); ++index) {
    const WideNode product = wide_product(nodes[index], nodes[index + 1]);
    ASSERT_EQ(Element(product.upper) * upper_factor + Element(product.lower),
              Element(nodes[index]) * Element(nodes[index + 1]));
  }
}

TEST(Precommit2Words, ARowIsReducedWithTheLargestLimbs) {
  const Element word = power_of_two(32);
  const std::vector<Node> nodes = awkward_nodes(400, 4);
  for (std::size_t index = 0; index + 1 < nodes.size(); ++index) {
    std::array<Limb, limbs> parts{};
    Element expected;
    for (int limb = limbs - 1; limb >= 0; --limb) {
      const std::uint32_t* const words = &nodes[index].words[2 * std::size_t(limb)];
      parts[limb] = {words[0], ~words[1], index % 2 == 0 ? 0x10000U : 0};
      expected =
          expected * word * word + Element(Node{{parts[limb][0], parts[limb][1], parts[limb][2]}});
    }
    const Node value = finish_row(parts, nodes[index + 1]);
    ASSERT_EQ(Element(value) * word, expected + Element(nodes[index + 1]));
    ASSERT_EQ(value.words.back() >> 31, 0U);
  }
}

/// One row for one hash, with the tensor cores' operand layout spelt out.
Node multiply_tiles(std::span<const Node> state, const Tile* tiles, const Node& constant) {
  std::array<Words<8>, limbs> sums{};
  for (std::size_t input = 0; input < state.size(); ++input) {
    for (int strip = 0; strip < strips; ++strip) {
      for (int lane = 0; lane < warp_lanes; ++lane) {
        const int column = lane / 4;
        for (int half = 0; half < 2; ++half) {
          const std::uint32_t a = state[input].words[4 * half + lane % 4];
          const std::uint32_t b = tiles[input].operands[strip / 2][lane][strip % 2 * 2 + half];
          for (int shift = 0; shift < 32; shift += 8) {
            sums[column / 2][2 * strip + column % 2] += (a >> shift & 255) * (b >> shift & 255);
          }
        }
      }
    }
  }
  std::array<Limb, limbs> parts{};
  std::ranges::transform(sums, parts.begin(), join_columns);
  return finish_row(parts, constant);
}

template <int width>
void expect_tiles_to_hash_like_the_reference() {
  const Schedule schedule(width - 1, tile_reduction_bits);
  const std::vector<Tile> tiles = make_tiles(schedule, width);
  const std::vector<Node> inputs = awkward_nodes(width - 1, 2);
  std::array<Node, width> ring{schedule.constants[0]};
  for (int element = 1; element < width; ++element) {
    ring[element] = sbox(canonical(inputs[element - 1] + schedule.constants[element]));
  }
  Slots<width> slots;
  for (const Round& round : schedule.rounds) {
    std::array<Node, width> state{};
    for (int element = 0; element < width; ++element) {
      state[element] = ring[slots[element]];
    }
    slots.shift(round.shifts);
    for (int row = 0; row < round.rows; ++row) {
      const Node value =
          multiply_tiles(state, &tiles[round.first_coefficient + row * round.row_stride],
                         schedule.constants[round.first_constant + row]);
      ring[slots[row]] = row < round.sboxes ? sbox(value) : value;
    }
  }
  EXPECT_EQ(canonical(ring[0]), reference::hash(inputs)) << "width " << width;
}

TEST(Precommit2Tiles, HashLikeTheReference) {
  expect_tiles_to_hash_like_the_reference<3>();
  expect_tiles_to_hash_like_the_reference<9>();
  expect_tiles_to_hash_like_the_reference<12>();
}

TEST(Precommit2Tiles, GiveAShiftTheSameRowsFromAnUnreducedSbox) {
  for (const int arity : arities) {
    const int width = arity + 1;
    const Schedule schedule(arity, tile_reduction_bits);
    const std::vector<Tile> tiles = make_tiles(schedule, width);
    const Round& shift = schedule.shift_rounds().front();
    std::vector<Node> reduced = awkward_nodes(width, 6);
    std::vector<Node> unreduced = reduced;
    const WideNode raised = unreduced_sbox(reduced[0]);
    reduced[0] = sbox(reduced[0]);
    unreduced[0] = raised.upper;
    unreduced.push_back(raised.lower);
    for (int row = 0; row < shift.rows; ++row) {
      const Tile* const first = &tiles[shift.first_coefficient + row * shift.row_stride];
      std::vector<Tile> widened(first, first + width);
      widened.push_back(tiles.at(schedule.coefficients.size() + row));
      EXPECT_EQ(Element(multiply_tiles(unreduced, widened.data(), {})),
                Element(multiply_tiles(reduced, first, {})))
          << "width " << width << ", row " << row;
    }
  }
}

TEST(Precommit2Tiles, FitTheirShareOfDeviceMemory) {
  std::uint64_t bytes = 0;
  for (const int arity : arities) {
    const Schedule schedule(arity, tile_reduction_bits);
    bytes += make_tiles(schedule, arity + 1).size() * sizeof(Tile) +
             schedule.rounds.size() * sizeof(Round) + schedule.constants.size() * node_bytes;
  }
  EXPECT_LE(bytes, hasher_table_bytes);
}

using Precommit2Hasher = BackEndTest;
INSTANTIATE_TEST_SUITE_P(On, Precommit2Hasher, testing::Bool(), BackEndTest::name_of);

TEST_P(Precommit2Hasher, HashesAwkwardNodesInBothLayouts) {
  const std::size_t count = test::long_tests_wanted() ? 5003 : 77;
  for (const int arity : arities) {
    const std::vector<Node> inputs = awkward_nodes(arity * count, arity);
    for (const auto lay_out : {Preimages::groups, Preimages::columns}) {
      const std::vector<Node> digests = run(inputs, count, [&](const Node* from, Node* to) {
        hasher_->hash(lay_out(from, arity, count), to);
      });
      const Preimages places = lay_out(inputs.data(), arity, count);
      for (std::size_t index = 0; index < count; ++index) {
        std::vector<Node> preimage(arity);
        for (int input = 0; input < arity; ++input) {
          preimage[input] = inputs[index * places.hash_stride + input * places.input_stride];
        }
        ASSERT_EQ(digests[index], reference::hash(preimage)) << arity << " at " << index;
      }
    }
  }
}

// A GPU has one kernel for a few hashes, and another for more than 32 per multiprocessor.
TEST_P(Precommit2Hasher, GivesTheSameDigestsInOneLaunchAsInMany) {
  const std::size_t count = GetParam() ? 12'001 : 201;
  const std::size_t few = count / 12;
  for (const int arity : arities) {
    const std::vector<Node> inputs = awkward_nodes(arity * count, arity);
    const auto in_launches_of = [&](std::size_t most) {
      return run(inputs, count, [&](const Node* from, Node* to) {
        for (std::size_t done = 0; done < count; done += most) {
          hasher_->hash(Preimages::groups(from + done * arity, arity, std::min(most, count - done)),
                        to + done);
        }
      });
    };
    EXPECT_TRUE(in_launches_of(count) == in_launches_of(few)) << arity;
  }
}

#ifdef SCALEMARK_WITH_CUDA
// On an H100, the counts give blocks of one, two and three warpgroups, the last with two turns.
TEST_P(Precommit2Hasher, AgreesWithTheKernelForAnyCard) {
  if (!GetParam()) {
    GTEST_SKIP() << "a CPU has only one kernel";
  }
  const std::unique_ptr<Hasher> plain = make_cuda_hasher_for_any_card(*device_);
  for (const int arity : arities) {
    const std::vector<Node> inputs = awkward_nodes(arity * std::size_t{51'001}, arity);
    for (const std::size_t count : {4'301, 17'001, 51'001}) {
      const auto digests_of = [&](Hasher& hasher) {
        return run(inputs, count, [&](const Node* from, Node* to) {
          hasher.hash(Preimages::columns(from, arity, count), to);
        });
      };
      EXPECT_TRUE(digests_of(*hasher_) == digests_of(*plain)) << arity << ", " << count;
    }
  }
}
#endif

TEST_P(Precommit2Hasher, EncodesAwkwardNodes) {
  constexpr std::size_t count = 5001;
  const std::vector<Node> inputs = awkward_nodes(2 * count, 3);
  const std::vector<Node> replica = run(inputs, count, [&](const Node* from, Node* to) {
    hasher_->encode(from, from + count, count, to);
  });
  for (std::size_t index = 0; index < count; ++index) {
    ASSERT_EQ(replica[index], reference::encode(inputs[index], inputs[count + index]));
  }
}

TEST_P(Precommit2Hasher, SynthesisesAcrossTheLimitOfAWord) {
  constexpr std::uint64_t seed = 0xfedcba9876543210;
  constexpr Range nodes{(1ULL << 32) - 150, (1ULL << 32) + 151};
  const std::vector<Node> inputs = run({}, 12 * nodes.size(), [&](const Node*, Node* to) {
    hasher_->synthesise(seed, 11, nodes, to);
  });
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    ASSERT_EQ(inputs[index], reference::synthetic_node(seed, index / nodes.size(),
                                                       nodes.begin + index % nodes.size()));
  }
}

TEST(Precommit2Shape, FollowsFilecoinsSectors) {
  constexpr int sectors[][4] = {{6, 2, 1, 2},  {7, 2, 2, 2},   {9, 2, 8, 2},   {10, 2, 16, 2},
                                {18, 2, 1, 6}, {19, 2, 2, 6},  {24, 2, 1, 8},  {25, 2, 2, 8},
                                {9, 11, 1, 3}, {30, 11, 8, 9}, {31, 11, 16, 9}};
  for (const auto& [bits, layers, trees, height] : sectors) {
    const Shape shape = find_shape(1ULL << bits, layers).value();
    EXPECT_EQ(shape.trees, trees) << bits;
    EXPECT_EQ(shape.height, height) << bits;
  }
  const Shape mainnet = find_shape(1 << 30, 11).value();
  EXPECT_EQ(mainnet.tree_hashes(), 153'391'689);
  EXPECT_EQ(mainnet.nodes_from(0) * node_bytes, 4'908'534'048);
  EXPECT_EQ(mainnet.nodes_from(3) * node_bytes, 9'586'976);
}

TEST(Precommit2Shape, RefusesOtherSizes) {
  for (const std::uint64_t nodes : {0, 1, 2, 4, 32, 65, 256}) {
    EXPECT_FALSE(find_shape(nodes, 2)) << nodes;
  }
  EXPECT_FALSE(find_shape(64, 2, 2));
  EXPECT_FALSE(find_shape(8, 2, 8));
  EXPECT_FALSE(find_shape(256, 2, 4));
}

}  // namespace
}  // namespace scalemark::precommit2
