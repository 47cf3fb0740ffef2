#include "kernels/backends/kernel_table.hpp"
#include "kernels/backends/nvml.hpp"
#include "tests/support/support.hpp"

#ifdef SCALEMARK_WITH_CUDA
#include "kernels/common/cuda.hpp"
#endif

namespace scalemark {
namespace {

std::unique_ptr<GpuSensors> pretend_sensors(const std::string& uuid) {
  return open_nvml_sensors({.uuid = uuid, .is_slice = uuid.starts_with("MIG-")}, PRETEND_NVML);
}

TEST(Nvml, IsAbsentWithoutTheLibraryOrTheGpu) {
  EXPECT_EQ(open_nvml_sensors({.uuid = "GPU-new"}, "libabsent.so"), nullptr);
  EXPECT_EQ(pretend_sensors("GPU-unknown"), nullptr);
}

TEST(Nvml, PrefersTheInstantPowerToTheAverage) {
  EXPECT_EQ(pretend_sensors("GPU-new")->state().power_watts, 552);
  EXPECT_EQ(pretend_sensors("GPU-old")->state().power_watts, 169);
  EXPECT_EQ(pretend_sensors("GPU-new")->energy_joules(), 7);
}

TEST(Nvml, ASliceHasItsCardsTemperatureButNotItsPower) {
  const auto sensors = pretend_sensors("MIG-a");
  EXPECT_EQ(sensors->state().temperature_celsius, 55);
  EXPECT_EQ(sensors->state().power_watts, std::nullopt);
  EXPECT_EQ(sensors->energy_joules(), std::nullopt);
}

TEST(Nvml, TellsOtherProcessesFromOurOwn) {
  const auto sensors = pretend_sensors("GPU-new");
  EXPECT_EQ(sensors->is_used_by_others(std::vector{100, 200}), false);
  EXPECT_EQ(sensors->is_used_by_others(std::vector{100}), true);
  EXPECT_EQ(sensors->is_used_by_others(std::vector{100, 300}), true);
  // In a container, none of our ids is in the list.
  EXPECT_EQ(sensors->is_used_by_others(std::vector{1, 2}), false);
  EXPECT_EQ(sensors->is_used_by_others(std::vector{1}), true);
  EXPECT_EQ(pretend_sensors("GPU-old")->is_used_by_others({}), std::nullopt);
}

TEST(CudaSensors, ReadThePowerAndFindThisProcess) {
  SCALEMARK_SKIP_WITHOUT_GPU();
  Backend& cuda = find_backend("cuda");
  const auto device = cuda.open({.gpu = 0});
  const GpuDescription gpu = cuda.list_devices().gpus.front();
  const auto sensors = cuda.open_sensors(gpu);
  ASSERT_NE(sensors, nullptr);

  EXPECT_EQ(sensors->state().power_watts.value_or(0) > 1, !gpu.is_slice);
  EXPECT_LT(sensors->state().power_watts.value_or(0), 2000);
  EXPECT_EQ(sensors->is_used_by_others({}), true);
}

#ifdef SCALEMARK_WITH_CUDA
TEST(CudaQueue, ComesBeforeTheOthersOnceItIsGivenPriority) {
  SCALEMARK_SKIP_WITHOUT_GPU();
  const auto device = make_cuda_device(0);
  const auto priority_of = [](Queue& queue) {
    int priority = 0;
    cuda::check(cudaStreamGetPriority(cuda::stream_of(queue), &priority), "cudaStreamGetPriority");
    return priority;
  };
  const auto queue = device->add_queue();
  EXPECT_EQ(priority_of(*queue), priority_of(device->queue()));

  cuda::give_priority(*queue);

  EXPECT_LT(priority_of(*queue), priority_of(device->queue()));  // The lower number wins.
}
#endif

TEST(KernelTable, AnAddedBackEndComesBeforeTheHost) {
  KernelTable<int()> table = {{"absent", nullptr}, {"cpu", [] { return 1; }}};
  table.add({"added", [] { return 2; }});

  EXPECT_EQ(table.backends(), (std::vector<std::string>{"absent", "added", "cpu"}));
  EXPECT_EQ(table.of("added")(), 2);
  EXPECT_THROW(table.of("absent"), std::invalid_argument);
  EXPECT_THROW(table.of("unknown"), std::invalid_argument);
}

}  // namespace
}  // namespace scalemark
