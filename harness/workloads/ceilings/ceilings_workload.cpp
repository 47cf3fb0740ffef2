#include "harness/workloads/ceilings/ceilings_workload.hpp"

#include <algorithm>
#include <array>

#include "harness/output/write_ring.hpp"
#include "harness/workloads/ceilings/transfer_runs.hpp"
#include "kernels/ceilings/kernel_table.hpp"
#include "kernels/ceilings/loops.hpp"
#include "kernels/common/mix.hpp"

namespace scalemark::ceilings {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

struct Resource {
  const char* name;
  std::optional<Unit> unit;
  std::uint64_t usual_bytes = 0;
  MakeTransferRun* make_transfer = nullptr;
  bool needs_gpu = false;
  bool needs_peers = false;
};

const std::array<Resource, 10> resources = {{
    {.name = "integer", .unit = Unit::integer},
    {.name = "integer_logic", .unit = Unit::integer_logic, .needs_gpu = true},
    {.name = "integer_multiply", .unit = Unit::integer_multiply, .needs_gpu = true},
    {.name = "tensor_1bit", .unit = Unit::tensor_1bit, .needs_gpu = true},
    {.name = "device_memory", .usual_bytes = 2048 * mebibyte, .make_transfer = make_memory_run},
    {.name = "pcie",
     .usual_bytes = 256 * mebibyte,
     .make_transfer = make_pcie_run,
     .needs_gpu = true},
    {.name = "disk_write", .usual_bytes = 2048 * mebibyte, .make_transfer = make_disk_run},
    {.name = "all_to_all",
     .usual_bytes = 64 * mebibyte,
     .make_transfer = make_all_to_all_run,
     .needs_peers = true},
    {.name = "all_reduce",
     .usual_bytes = 64 * mebibyte,
     .make_transfer = make_all_reduce_run,
     .needs_peers = true},
    {.name = "collective", .needs_peers = true},
}};

const Resource& resource_of(const Problem& problem) {
  return *std::ranges::find(resources, problem.parameters.text("resource"), &Resource::name);
}

std::uint64_t bytes_of(const Problem& problem) {
  return problem.parameters.has("bytes") ? round_up(problem.parameters.integer("bytes"), 4)
                                         : resource_of(problem).usual_bytes;
}

class LoopRun final : public Run {
 public:
  LoopRun(const Context& context, const std::string& backend, Unit unit)
      : context_(context),
        unit_(unit),
        loop_(kernel_table().of(backend)(context.device, unit)),
        // Some tens of milliseconds, on which the launch and the drain weigh nothing.
        steps_(context.device.is_host() ? 1 << 23 : 1 << 18) {
    if (!loop_) {
      throw CaseSkipped("this device has no such unit");
    }
    results_ = context.device.allocate(loop_->lanes() * sizeof(std::uint32_t));
  }

  void reset() override { context_.device.fill(results_.data(), 0, results_.bytes()); }

  void execute(StageClock& clock) override {
    clock.enter("compute");
    loop_->run(steps_, results_.as<std::uint32_t>());
  }

  Answer answer() override {
    std::array<std::uint64_t, 1> lanes = {loop_->lanes()};
    context_.team.sum(lanes);
    return {.work = loop_->operations_a_step() * steps_ * static_cast<double>(lanes[0]),
            .work_unit = unit_ == Unit::tensor_1bit ? "bit-MAC" : "op"};
  }

  void check() override {
    const std::uint64_t lane = random_at(0, checks_++) % loop_->lanes();
    std::uint32_t result = 0;
    context_.device.copy(&result, results_.as<std::uint32_t>() + lane, sizeof result);
    if (result != loop_->expected(lane, steps_)) {
      throw WrongAnswer("lane " + std::to_string(lane) + " did not take all its steps");
    }
  }

 private:
  const Context& context_;
  Unit unit_;
  std::unique_ptr<Loop> loop_;
  std::uint32_t steps_;
  Buffer results_;
  std::uint64_t checks_ = 0;
};

/// Minima of one number, each begun when the one before has ended.
class SmallCollectiveRun final : public Run {
 public:
  explicit SmallCollectiveRun(Team& team) : team_(team) {}

  void execute(StageClock& clock) override {
    clock.enter("collective");
    sum_ = 0;
    for (std::uint64_t operation = 0; operation < operations; ++operation) {
      sum_ += team_.min(1 + (operation + team_.rank()) % team_.size());
    }
  }

  Answer answer() override {
    return {.work = static_cast<double>(operations) * team_.size(),
            .work_unit = "op",
            .details = {{"operations", operations}}};
  }

  void check() override {
    if (sum_ != operations) {
      throw WrongAnswer("a minimum left out a rank");
    }
  }

 private:
  static constexpr std::uint64_t operations = 200;

  Team& team_;
  std::uint64_t sum_ = 0;
};

WorkloadInfo describe() {
  std::vector<std::string> names(resources.size());
  std::ranges::transform(resources, names.begin(), &Resource::name);
  return {.name = "ceilings",
          .summary = "the limits of this machine, with which the report compares other results",
          .parameters = {{.name = "resource",
                          .type = ParameterType::choice,
                          .description = "what to measure",
                          .required = true,
                          .choices = names},
                         {.name = "bytes",
                          .type = ParameterType::bytes,
                          .description =
                              "the bytes that each rank moves; by default enough for the full rate",
                          .minimum = 4,
                          .maximum = std::uint64_t{1} << 44},
                         {.name = "folder",
                          .type = ParameterType::path,
                          .description = "where disk_write writes; all ranks must share it",
                          .fallback = std::string("."),
                          .changes_answer = false}},
          .size_axis = "bytes",
          .work_unit = "B",
          .backends = kernel_table().backends()};
}

class CeilingsWorkload final : public Workload {
 public:
  const WorkloadInfo& info() const override { return info_; }

  Needs plan(const Problem& problem) override {
    const Resource& resource = resource_of(problem);
    if (resource.needs_gpu && problem.backend == "cpu") {
      throw CaseSkipped(std::string(resource.name) + " is a limit of GPUs");
    }
    if (resource.needs_peers && problem.ranks == 1) {
      throw CaseSkipped(std::string(resource.name) + " needs two ranks or more");
    }
    if (resource.make_transfer == nullptr) {
      return {.uses_exchange = false};
    }
    const std::uint64_t bytes = bytes_of(problem);
    if (resource.make_transfer == make_disk_run) {
      return {.host_bytes = RingShape().bytes() + disk_piece_bytes,
              .disk_bytes = bytes * problem.ranks,
              .folder = problem.parameters.text("folder")};
    }
    return {.device_bytes = (resource.make_transfer == make_all_reduce_run ? 3 : 2) * bytes,
            .host_bytes = resource.make_transfer == make_pcie_run ? bytes : 0,
            .uses_exchange = resource.needs_peers};
  }

  /// Each rank brings its own work already.
  Fields grow(Fields parameters, int /*ranks*/) const override { return parameters; }

  std::unique_ptr<Run> prepare(const Problem& problem, const Context& context) override {
    const Resource& resource = resource_of(problem);
    if (resource.unit) {
      return std::make_unique<LoopRun>(context, problem.backend, *resource.unit);
    }
    if (resource.make_transfer == nullptr) {
      return std::make_unique<SmallCollectiveRun>(context.team);
    }
    return resource.make_transfer(context, bytes_of(problem), problem.parameters);
  }

 private:
  WorkloadInfo info_ = describe();
};

}  // namespace

std::unique_ptr<Workload> make_workload() { return std::make_unique<CeilingsWorkload>(); }

}  // namespace scalemark::ceilings
