#include "harness/workloads/nf/nf_run.hpp"

#include <fmt/format.h>

#include <bit>
#include <deque>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "harness/output/whole_file.hpp"
#include "harness/workloads/nf/check.hpp"
#include "harness/workloads/nf/heatmap.hpp"
#include "harness/workloads/nf/held_matrix.hpp"
#include "harness/workloads/nf/identity.hpp"
#include "harness/workloads/nf/matrix_file.hpp"
#include "harness/workloads/nf/ring_count.hpp"
#include "harness/workloads/nf/row_gather.hpp"
#include "harness/workloads/nf/subject.hpp"
#include "harness/workloads/nf/summary.hpp"
#include "harness/workloads/nf/tables.hpp"
#include "kernels/nf/weights.hpp"

namespace scalemark::nf {
namespace {

/// One bit for each symbol that occurs in a column.
std::uint64_t one_hot_bits(const AlignmentView& alignment) {
  std::vector<std::uint32_t> occurring(alignment.columns);
  for (std::uint32_t row = 0; row < alignment.rows; ++row) {
    for (std::uint32_t column = 0; column < alignment.columns; ++column) {
      occurring[column] |= 1U << alignment.row(row)[column];
    }
  }
  return std::transform_reduce(occurring.begin(), occurring.end(), std::uint64_t{0}, std::plus(),
                               [](std::uint32_t symbols) { return std::popcount(symbols); });
}

Fields demands_of(const AlignmentView& alignment, const Device& device, const Counter& counter) {
  const double pairs = alignment.rows * (alignment.rows - 1.0) / 2;
  if (device.is_host()) {
    // A full adder, of two instructions at best, takes in one column of 32 pairs.
    return {{"integer", pairs * alignment.columns * 2 / 32}};
  }
  if (counter.engine_name() == "bit_sliced") {
    // One logic instruction for each of five bit planes compares 32 columns of a pair.
    return {{"integer", pairs * alignment.columns * 5 / 32},
            {"pcie", static_cast<double>(alignment.bytes())}};
  }
  return {{"tensor_1bit", pairs * static_cast<double>(one_hot_bits(alignment))},
          {"pcie", static_cast<double>(alignment.bytes())}};
}

class NfRun final : public Run {
 public:
  NfRun(const Problem& problem, const Context& context, InputCache& inputs,
        const CounterFactory& factory)
      : request_(problem),
        context_(context),
        factory_(factory),
        subject_(request_, context, inputs),
        task_(request_.task(subject_.alignment().rows, subject_.alignment().columns)),
        share_{static_cast<std::uint32_t>(context.team.rank()),
               static_cast<std::uint32_t>(context.team.size())},
        counter_(factory(context.device, task_)),
        device_counts_(context.device.allocate(task_.rows * sizeof(std::uint32_t))),
        host_counts_(context.device.allocate_pinned(device_counts_.bytes())),
        weights_(context.device.allocate_pinned(sizeof(WeightParts))) {
    if (!context.is_command) {
      demands_ = demands_of(subject_.alignment(), context.device, *counter_);
    }
    if (const Output* output = request_.find_output(Content::matches)) {
      matches_file_.emplace(*output, context, subject_, task_, request_.convention.name);
    } else if (request_.matrix != MatrixPlace::nowhere) {
      held_matrix_.emplace(request_.matrix, context, task_, subject_.alignment());
    } else if (PieceCounter* gathering = gathering_of(*counter_, subject_)) {
      ring_.emplace(*gathering, subject_.alignment(), context_);
    }
    prepare_identities(problem, inputs);
  }

  void reset() override {
    // So that a count which the kernels fail to write is not right by inheritance.
    context_.device.fill(device_counts_.data(), 0xff, device_counts_.bytes());
    if (PieceCounter* gathering = gathering_of(*counter_, subject_)) {
      // Likewise for a row that fails to arrive.
      context_.device.fill(gathering->symbols(), gap, subject_.alignment().bytes());
    }
    if (held_matrix_) {
      held_matrix_->reset();
    }
    for (MatrixFile* file : matrix_files()) {
      file->reset();
    }
  }

  void execute(StageClock& clock) override {
    if (ring_) {
      ring_->run(device_counts_.as<std::uint32_t>(), clock);
    } else {
      load_and_pack(*counter_, subject_, clock);
      compare_rows(clock);
    }
    if (share_.parts > 1) {
      context_.exchange.sum(device_counts_.as<std::uint32_t>(), task_.rows);
    }
    clock.enter("weigh");
    counter_->weigh({device_counts_.as<std::uint32_t>(), task_.rows}, weights_.as<WeightParts>());
    context_.device.queue().drain();
    meff_ = weights_.as<WeightParts>()->value();
    if (identity_file_) {
      load_and_pack(*identity_counter_, all_read(), clock);
      identity_file_->write(*identity_counter_, nullptr, clock);
    }
  }

  Answer answer() override {
    context_.device.copy(host_counts_.data(), device_counts_.data(), device_counts_.bytes());
    const double rows = task_.rows;
    Answer answer{.fingerprint = fingerprint_of(counts()),
                  .work = rows * (rows - 1) / 2 * task_.columns,
                  .details = summary_of(request_, counts(), task_.columns, meff_)};
    subject_.describe_input(answer);
    if (!counts_with_matrix()) {
      answer.stage_work.set("count", answer.work);
    }
    if (!context_.is_command && !counter_->engine_name().empty()) {
      answer.details.set("engine", std::string(counter_->engine_name()));
    }
    answer.demands = demands_;
    answer.demands.set("all_reduce", static_cast<double>(device_counts_.bytes()));
    if (held_matrix_) {
      held_matrix_->describe(answer);
    }
    return answer;
  }

  void check() override {
    check_plausible(counts(), task_.rule);
    check_sampled_rows(subject_.alignment(), task_.rule, counts(), checks_++, share_,
                       context_.device.threads());
    check_meff(counts(), meff_);
    if (held_matrix_) {
      held_matrix_->check();
    }
    for (const MatrixFile* file : matrix_files()) {
      file->check();
    }
  }

  /// Every file is complete and approved before the first gets its name, so that a refusal or a
  /// failure changes none.
  void finish() override {
    std::deque<WholeFile> small_files;
    std::vector<std::pair<Destination, std::string>> streams;
    for (const Output& output : request_.outputs) {
      std::optional<std::string> content =
          context_.team.is_leader() ? content_of(output) : std::nullopt;
      if (content && output.destination().is_stream()) {
        streams.emplace_back(output.destination(), std::move(*content));
      } else if (content) {
        small_files.emplace_back(output.destination()).file().write(*content);
        small_files.back().approve();
      }
    }
    for (MatrixFile* file : matrix_files()) {
      file->file().approve();
    }
    for (const auto& [destination, content] : streams) {
      write_whole_file(destination, content);
    }
    for (MatrixFile* file : matrix_files()) {
      file->file().publish();
    }
    for (WholeFile& file : small_files) {
      file.publish();
    }
  }

 private:
  /// Valid after answer().
  std::span<const std::uint32_t> counts() const {
    return {host_counts_.as<std::uint32_t>(), task_.rows};
  }

  const Subject& all_read() const { return unselected_ ? *unselected_ : subject_; }

  bool counts_with_matrix() const {
    return (held_matrix_ || matches_file_) && task_.design == Design::tuned;
  }

  std::vector<MatrixFile*> matrix_files() {
    std::vector<MatrixFile*> files;
    for (std::optional<MatrixFile>* file : {&matches_file_, &identity_file_}) {
      if (file->has_value()) {
        files.push_back(&file->value());
      }
    }
    return files;
  }

  void prepare_identities(const Problem& problem, InputCache& inputs) {
    const Output* output = request_.find_output(Content::identity);
    if (output == nullptr && request_.find_output(Content::heatmap) == nullptr) {
      return;
    }
    const Request whole = request_for_all_read(problem);
    if (request_.input && whole.convention.name != request_.convention.name) {
      Context quiet = context_;  // The first subject has told the user about the file.
      quiet.log = [](const std::string& /*line*/) {};
      unselected_.emplace(whole, quiet, inputs);
    }
    if (output != nullptr) {
      const Task task = identity_task(all_read().alignment().rows, all_read().alignment().columns);
      identity_counter_ = factory_(context_.device, task);
      identity_file_.emplace(*output, context_, all_read(), task, whole.convention.name);
    }
  }

  /// Null if this rank loads all rows itself.
  PieceCounter* gathering_of(Counter& counter, const Subject& subject) const {
    return is_worth_gathering(subject.alignment(), context_.team.size()) ? counter.in_pieces()
                                                                         : nullptr;
  }

  void load_and_pack(Counter& counter, const Subject& subject, StageClock& clock) const {
    if (PieceCounter* gathering = gathering_of(counter, subject)) {
      return gather_and_pack(*gathering, subject.alignment(), context_, clock);
    }
    clock.enter("load", Span::Kind::copy);
    counter.load(subject.alignment().symbols);
    clock.enter("pack");
    counter.pack();
  }

  /// One pass over the pairs gives both the counts and any matrix of matches.
  void compare_rows(StageClock& clock) {
    auto* sums = device_counts_.as<std::uint32_t>();
    if (counts_with_matrix()) {
      context_.device.fill(sums, 0, device_counts_.bytes());
    } else {
      clock.enter("count");
      counter_->count(share_, std::exchange(sums, nullptr));
    }
    if (held_matrix_) {
      held_matrix_->compute(*counter_, sums, clock);
    } else if (matches_file_) {
      matches_file_->write(*counter_, sums, clock);
    }
  }

  /// On the leader. Nothing for a matrix, which all ranks have written already.
  std::optional<std::string> content_of(const Output& output) const {
    if (output.content == Content::weights) {
      return weights_table(output, counts(),
                           [&](std::uint32_t row) { return subject_.name_of(row); });
    }
    if (output.content == Content::column_weights) {
      return per_column_table(output, subject_.alignment(), counts(), subject_.source_columns());
    }
    if (output.content != Content::heatmap) {
      return std::nullopt;
    }
    const AlignmentView alignment = all_read().alignment();
    if (alignment.rows > max_heatmap_rows) {
      context_.log(fmt::format("the heatmap shows an even sample of {} of the {} rows",
                               max_heatmap_rows, alignment.rows));
    }
    return draw_heatmap(alignment, context_.device, factory_);
  }

  Request request_;
  Context context_;
  CounterFactory factory_;
  Subject subject_;
  std::optional<Subject> unselected_;  // For identities, if the convention may drop something.
  Task task_;
  Share share_;
  std::unique_ptr<Counter> counter_;
  Buffer device_counts_;
  Buffer host_counts_;
  Buffer weights_;
  std::optional<RingCount> ring_;
  std::optional<HeldMatrix> held_matrix_;
  std::optional<MatrixFile> matches_file_;
  std::unique_ptr<Counter> identity_counter_;
  std::optional<MatrixFile> identity_file_;
  Fields demands_;
  double meff_ = 0;
  std::uint64_t checks_ = 0;
};

}  // namespace

std::unique_ptr<Run> make_run(const Problem& problem, const Context& context, InputCache& inputs,
                              const CounterFactory& factory) {
  return std::make_unique<NfRun>(problem, context, inputs, factory);
}

}  // namespace scalemark::nf
