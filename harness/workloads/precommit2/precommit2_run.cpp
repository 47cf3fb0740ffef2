#include "harness/workloads/precommit2/precommit2_run.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "harness/workloads/precommit2/audit.hpp"
#include "harness/workloads/precommit2/bytes.hpp"
#include "harness/workloads/precommit2/host_detour.hpp"
#include "harness/workloads/precommit2/lotus.hpp"
#include "harness/workloads/precommit2/stages.hpp"
#include "harness/workloads/precommit2/twin_builder.hpp"
#include "kernels/precommit2/constants.hpp"

namespace scalemark::precommit2 {
namespace {

/// Of the kernel that needs the fewest. The linear layers need none where there are tensor cores.
double integer_operations(int arity) {
  // These are multiply-adds of 32 by 32 bits, each of which yields two words.
  constexpr int per_sbox = 280;
  constexpr int per_reduction = 48;
  // The first S-box is constant, and only the last partial round reduces its result.
  return 2 *
         (per_sbox * (sboxes_per_hash(arity) - 1) - per_reduction * (partial_rounds(arity) - 1));
}

/// The work and the demands, which follow from the problem and its partition.
Answer describe_work(const SectorSettings& settings, const Partition& partition, bool on_gpu) {
  const Shape& shape = settings.shape;
  const auto nodes = static_cast<double>(shape.nodes());
  const auto tree_hashes = static_cast<double>(shape.tree_hashes());
  const double input_bytes = nodes * (shape.layers + 1) * node_bytes;
  const double read_bytes = settings.inputs.empty() ? 0 : input_bytes;
  const double written_bytes = settings.outputs ? settings.outputs->total_bytes() : 0;

  Answer answer{.work = nodes + 2 * tree_hashes + 1};
  const auto trunk_hashes = static_cast<double>(
      shape.trees * (shape.nodes_from(1) - shape.nodes_from(partition.twin_row() + 1)));
  answer.stage_work = {
      {stage::columns, nodes}, {stage::tree_c, trunk_hashes}, {stage::tree_r_last, trunk_hashes}};
  const double operations =
      nodes * integer_operations(shape.layers) + 2 * tree_hashes * integer_operations(tree_arity);
  // Every input and every node of the trees is stored once and loaded once.
  answer.demands = {{"integer", operations},
                    {"device_memory", 2 * (input_bytes + 2 * (nodes + tree_hashes) * node_bytes)}};
  if (on_gpu && read_bytes + written_bytes > 0) {
    answer.demands.set("pcie", std::max(read_bytes, written_bytes));  // The link is full duplex.
  }
  if (settings.outputs) {
    answer.stage_work.set(stage::write, written_bytes);
    if (settings.durability == Durability::synced) {
      answer.demands.set("disk_write", written_bytes);
    }
  }
  return answer;
}

class Precommit2Run final : public Run, private RowSink {
 public:
  Precommit2Run(SectorSettings settings, const Partition& partition, std::unique_ptr<Hasher> hasher,
                Fields input_hashes, const Context& context)
      : settings_(std::move(settings)),
        partition_(partition),
        context_(context),
        input_hashes_(std::move(input_hashes)),
        hasher_(std::move(hasher)),
        inputs_(settings_.inputs.empty()
                    ? make_synthetic_inputs(settings_.seed, partition, context.device, *hasher_)
                    : make_file_inputs(settings_.inputs, partition, context.device, context.team)),
        is_encoded_(settings_.lotus && holds_replica(settings_, *inputs_)),
        p_aux_(context.device.allocate(both_trees.size() * node_bytes)),
        audit_(partition, context.device, is_encoded_) {
    if (is_encoded_) {
      context.log(
          "precommit2: the sealed file already holds the replica, so it is not encoded again");
    }
    for (const Tree tree : both_trees) {
      if (takes_detour(tree) && !detour_) {
        detour_ = make_host_detour(context.device, *hasher_);
      }
      const TreeBuilder::Tools tools{tree, context.device, hasher_of(tree), *this,
                                     partition.batches.hashes};
      trunks_.emplace_back(tools, partition.trunk_of(context.team.rank()));
    }
    const TwinBuilder::Tools tools{context.device,
                                   {&hasher_of(Tree::c), &hasher_of(Tree::r_last)},
                                   *this,
                                   partition.batches.hashes};
    branches_.emplace(tools, partition.branches_of(context.team.rank()));
    if (context.team.is_leader()) {
      crown_.emplace(tools, partition.crown());
      host_hasher_ = context.device.is_host() ? nullptr : make_cpu_hasher(1);
    }
    if (settings_.outputs) {
      ring_.emplace(context.device);
    }
  }

  void reset() override {
    outputs_.reset();
    resident_.clear();
    audit_.clear();
    std::ranges::for_each(trunks_, &TreeBuilder::reset);
    if (!context_.is_command) {
      inputs_->evict();
    }
  }

  void execute(StageClock& clock) override {
    if (settings_.outputs) {
      clock.enter(stage::write);
      outputs_.emplace(settings_, context_.team, *ring_);
    }
    make_leaves(clock);
    make_roots(clock);
    if (outputs_) {
      clock.enter(stage::write);
      outputs_->complete();
    }
  }

  Answer answer() override {
    commitments_ = context_.team.all_gather(commitments_).front();
    Answer answer = describe_work(settings_, partition_, !context_.device.is_host());
    answer.fingerprint = hex_of(commitments_.comm_r);
    answer.input_hashes = input_hashes_;
    const Shape& shape = partition_.shape;
    answer.details = {{"comm_c", hex_of(commitments_.comm_c)},
                      {"comm_r_last", hex_of(commitments_.comm_r_last)},
                      {"comm_r", hex_of(commitments_.comm_r)},
                      {"nodes", shape.nodes()},
                      {"layers", static_cast<std::uint64_t>(shape.layers)},
                      {"trees", static_cast<std::uint64_t>(shape.trees)},
                      {"column_batch", partition_.batches.columns},
                      {"tree_batch", partition_.batches.hashes},
                      {"memory_bytes", partition_.device_bytes()}};
    if (outputs_) {
      outputs_->mode().describe(answer.details, answer.flags);
    }
    for (const Tree tree : both_trees) {
      if (takes_detour(tree)) {
        answer.flags.emplace_back(tree == Tree::c ? "tree-c-on-cpu" : "tree-r-last-on-cpu");
      }
    }
    return answer;
  }

  void check() override {
    for (const Resident& resident : std::exchange(resident_, {})) {
      audit_.collect(resident.piece);
    }
    audit_.check(context_.team, *inputs_, outputs_ ? &*outputs_ : nullptr, commitments_);
  }

  void finish() override {
    if (outputs_ && settings_.keep && context_.replica.value_or(0) == 0) {
      outputs_->publish();
    }
  }

 private:
  /// A piece whose buffer has not been reused yet.
  struct Resident {
    RowPiece piece;
    std::vector<Outputs::Write> writes;
  };

  bool takes_detour(Tree tree) const {
    return !context_.device.is_host() && settings_.on_gpu[static_cast<int>(tree)] == false;
  }

  Hasher& hasher_of(Tree tree) const { return takes_detour(tree) ? *detour_ : *hasher_; }

  void make_leaves(StageClock& clock) {
    const Range leaves = partition_.leaves_of(context_.team.rank());
    const auto batch_from = [&](std::uint64_t first) {
      return Range{first, std::min(first + partition_.batches.columns, leaves.end)};
    };
    const int layers = partition_.shape.layers;
    inputs_->prefetch(batch_from(leaves.begin));
    for (Range batch = batch_from(leaves.begin); !batch.empty(); batch = batch_from(batch.end)) {
      const std::uint64_t count = batch.size();
      const Node* const data = inputs_->load(batch, clock);
      inputs_->prefetch(batch_from(batch.end));

      Node* const columns = trunks_.front().append(count, clock);
      clock.enter(stage::columns);
      hasher_of(Tree::c).hash(Preimages::columns(data + count, layers, count), columns);

      Node* const replica = trunks_.back().append(count, clock);
      clock.enter(stage::encode);
      if (is_encoded_) {
        context_.device.copy(replica, data, count * node_bytes);
      } else {
        hasher_->encode(data, data + layers * count, count, replica);
      }
      context_.show_status([&] {
        return std::to_string(100 * (batch.end - leaves.begin) / leaves.size()) +
               "% of the columns";
      });
    }
  }

  void make_roots(StageClock& clock) {
    const Range row = partition_.nodes_of(context_.team.rank(), partition_.twin_row());
    for (const Tree tree : both_trees) {
      const Node* const top = trunks_[static_cast<int>(tree)].finish(clock);
      context_.device.queue().copy(branches_->lowest_row(tree), top, row.size() * node_bytes);
    }
    const Node* const own_roots = branches_->build(clock);
    if (context_.team.size() == 1) {
      return join(own_roots);  // A lone rank's subtrees are the base trees.
    }
    const std::vector<std::uint64_t> all_roots = collect(own_roots);
    if (crown_) {
      context_.device.copy(crown_->lowest_row(Tree::c), all_roots.data(),
                           std::span(all_roots).size_bytes());
      join(crown_->build(clock));
    }
  }

  /// Collective. The whole split row of one tree and then of the other. Each rank adds its nodes to
  /// zeros, which takes one collective however the shares differ.
  std::vector<std::uint64_t> collect(const Node* own_roots) const {
    constexpr std::uint64_t node_values = node_bytes / sizeof(std::uint64_t);
    const Range own = partition_.nodes_of(context_.team.rank(), partition_.split_row());
    const std::uint64_t row_nodes = partition_.shape.nodes() / leaves_below(partition_.split_row());
    std::vector<std::uint64_t> values(both_trees.size() * row_nodes * node_values);
    for (std::size_t tree = 0; tree < both_trees.size(); ++tree) {
      context_.device.copy(values.data() + (tree * row_nodes + own.begin) * node_values,
                           own_roots + tree * own.size(), own.size() * node_bytes);
    }
    context_.team.sum(values);
    return values;
  }

  /// Makes the commitments from the base trees' roots, those of tree_c first. These few hashes
  /// depend on each other, and a CPU core does one several times sooner than a GPU.
  void join(const Node* base_roots) {
    Hasher& hasher = host_hasher_ ? *host_hasher_ : *hasher_;
    const auto hash = [&](std::span<const Node> inputs) {
      Node digest{};
      hasher.hash(Preimages::groups(inputs.data(), static_cast<int>(inputs.size()), 1), &digest);
      return digest;
    };
    const std::size_t trees = partition_.shape.trees;
    std::vector<Node> roots(both_trees.size() * trees);
    context_.device.copy(roots.data(), base_roots, std::span(roots).size_bytes());
    commitments_ = commit(std::span(roots).first(trees), std::span(roots).last(trees), hash);
    if (outputs_) {
      const std::array p_aux = {commitments_.comm_c, commitments_.comm_r_last};
      context_.device.copy(p_aux_.data(), p_aux.data(), sizeof p_aux);
      outputs_->write_p_aux(p_aux_.as<Node>());
    }
  }

  void accept(const RowPiece& piece, StageClock& clock) override {
    Resident& resident = resident_.emplace_back(Resident{piece});
    if (outputs_) {
      clock.enter(stage::write);
      resident.writes = outputs_->write(piece);
    }
  }

  void release(const Node* buffer, StageClock& clock) override {
    const auto leaving = std::ranges::find(
        resident_, buffer, [](const Resident& resident) { return resident.piece.data; });
    if (leaving == resident_.end()) {
      return;
    }
    if (outputs_) {
      clock.enter(stage::write);
      outputs_->wait_for_source(leaving->writes);
    }
    if (audit_.needs(leaving->piece)) {
      clock.untimed([&] { audit_.collect(leaving->piece); });
    }
    resident_.erase(leaving);
  }

  SectorSettings settings_;
  Partition partition_;
  Context context_;
  Fields input_hashes_;
  std::unique_ptr<Hasher> hasher_;
  std::unique_ptr<Hasher> detour_;
  std::unique_ptr<Inputs> inputs_;
  bool is_encoded_;  ///< Judged from the open file, which another run can only replace whole.
  std::vector<TreeBuilder> trunks_;  ///< By tree.
  std::optional<TwinBuilder> branches_;
  std::optional<TwinBuilder> crown_;     ///< On the leader.
  std::unique_ptr<Hasher> host_hasher_;  ///< On the leader, beside a GPU.
  Buffer p_aux_;                         ///< Files are written from device memory.
  Audit audit_;
  std::vector<Resident> resident_;
  Commitments commitments_{};
  std::optional<WriteRing> ring_;
  std::optional<Outputs> outputs_;  ///< Last, since it reads the builders' buffers.
};

}  // namespace

std::unique_ptr<Run> make_run(const SectorSettings& settings, const Partition& partition,
                              std::unique_ptr<Hasher> hasher, Fields input_hashes,
                              const Context& context) {
  return std::make_unique<Precommit2Run>(settings, partition, std::move(hasher),
                                         std::move(input_hashes), context);
}

}  // namespace scalemark::precommit2
