#include "harness/workloads/nf/matrix_download.hpp"

#include <chrono>
#include <cstring>
#include <thread>

#include "harness/workloads/nf/band_reader.hpp"
#include "harness/workloads/nf/matrix_part.hpp"
#include "kernels/common/thread_queue.hpp"
#include "kernels/nf/family.hpp"
#include "kernels/nf/kernel_list.hpp"
#include "tests/support/support.hpp"

namespace scalemark::nf {
namespace {

/// Compares every cell of `target` with the same cell of the `whole` matrix.
bool agrees(const BandTarget& target, Cells whole) {
  const Band& band = target.band;
  for (std::uint64_t row = band.rows.begin; row < target.rows; ++row) {
    const bool is_own = row < band.rows.end;
    if (!is_own && band.condensed) {
      break;
    }
    const Range partners = is_own ? Range{target.first_partner_of(row), target.rows} : band.rows;
    const std::byte* found =
        is_own ? target.start_of(row) : target.mirrored(band.rows.begin, row).data;
    if (std::memcmp(found, whole.from(row, partners.begin * 2).data, partners.size() * 2) != 0) {
      return false;
    }
  }
  return true;
}

void expect_every_cell(Device& device, std::uint32_t rows) {
  const Task task{rows, 12};
  std::vector<Symbol> symbols(std::size_t{rows} * task.columns);
  generate_family({rows, task.columns, 1}, symbols.data(), 1);
  const auto host = make_host_device(2);
  const auto plain = make_counter(*host, task);
  const auto counter = make_counter(device, task);
  for (Counter* each : {plain.get(), counter.get()}) {
    each->load(symbols.data());
    each->pack();
  }
  const MatrixPart all(task, {0, rows}, false);
  const Buffer expected = host->allocate(all.bytes());
  const Band whole = all.target_in(expected.as<std::byte>()).band;
  plain->match(whole, nullptr);
  const Buffer memory = device.allocate_pinned(all.bytes());
  MatrixDownload download(device, task);

  for (const Share share : {Share{0, 1}, Share{0, 2}, Share{1, 2}}) {
    for (const bool condensed : {true, false}) {
      const MatrixPart part(task, rows_of_share(rows, share), condensed);
      const BandTarget target = part.target_in(memory.as<std::byte>());
      host->fill(memory.data(), 0xff, memory.bytes());
      StageClock clock(device);

      const std::uint64_t moved_bytes = download.run(*counter, target, nullptr, clock);

      EXPECT_TRUE(agrees(target, whole.cells))
          << share.part << "/" << share.parts << ", condensed " << condensed;
      EXPECT_LE(moved_bytes, part.bytes());
      EXPECT_GE(moved_bytes, MatrixPart(task, part.rows(), true).bytes());
    }
  }
}

TEST(MatrixDownload, FillsEveryCellOfEachShare) {
  expect_every_cell(*make_host_device(1), 4001);
  expect_every_cell(*make_host_device(4), 2048);
  expect_every_cell(*make_host_device(3), 6007);
}

TEST(MatrixDownload, FillsEveryCellFromACudaDevice) {
  SCALEMARK_SKIP_WITHOUT_GPU();
  expect_every_cell(*make_cuda_device(0, 1), 12'345);
  expect_every_cell(*make_cuda_device(0, 5), 12'345);
}

/// The host, posing as a GPU whose added queues copy slowly.
class DeviceWithSlowBus final : public Device {
 public:
  bool is_host() const override { return false; }
  int threads() const override { return 1; }
  std::uint64_t free_bytes() const override { return host_->free_bytes(); }
  Buffer allocate(std::size_t bytes) override { return host_->allocate(bytes); }
  Buffer allocate_pinned(std::size_t bytes) override { return allocate(bytes); }
  Queue& queue() override { return host_->queue(); }
  Device& host() const { return *host_; }

 private:
  class SlowQueue final : public Queue {
   public:
    Event mark() override { return inner_.mark(); }
    void after(const Event& event) override { inner_.after(event); }
    void copy(void* to, const void* from, std::size_t bytes) override {
      inner_.run([] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); });
      inner_.copy(to, from, bytes);
    }
    void fill(void* to, std::uint8_t value, std::size_t bytes) override {
      inner_.fill(to, value, bytes);
    }
    void drain() override { inner_.drain(); }

   private:
    ThreadQueue inner_;
  };

  std::shared_ptr<Queue> make_queue() override { return std::make_shared<SlowQueue>(); }

  std::unique_ptr<Device> host_ = make_host_device(1);
};

class MatrixStages : public testing::Test {
 protected:
  MatrixStages() {
    counter->load(symbols.data());
    counter->pack();
  }

  const Task task{6 * band_step, 12};
  const std::vector<Symbol> symbols = std::vector<Symbol>(std::size_t{task.rows} * task.columns, 1);
  DeviceWithSlowBus device;
  const std::unique_ptr<Counter> counter = make_counter(device.host(), task);
};

TEST_F(MatrixStages, WaitingForAFreeSlotDoesNotCountAsComputing) {
  const MatrixPart triangle(task, {0, task.rows}, true);
  const Buffer memory = device.allocate_pinned(triangle.bytes());
  MatrixDownload download(device, task);
  StageClock clock(device);

  download.run(*counter, triangle.target_in(memory.as<std::byte>()), nullptr, clock);

  Timeline timeline = clock.stop();
  std::erase_if(timeline.main, [](const Span& span) { return span.stage != "matrix"; });
  ASSERT_EQ(timeline.main.size(), 6);
  ASSERT_EQ(timeline.beside.size(), 6);
  for (std::size_t band = 3; band < 6; ++band) {
    EXPECT_GE(timeline.main[band].begin, timeline.beside[band - 3].end) << band;
  }
}

TEST_F(MatrixStages, FetchingABandForAFileIsACopy) {
  BandReader reader(device, task);
  StageClock clock(device);
  clock.enter("matrix");

  reader.read(*counter, {0, band_step}, nullptr, &clock);

  const Timeline timeline = clock.stop();
  ASSERT_EQ(timeline.main.size(), 2);
  EXPECT_EQ(timeline.main[1].stage, "matrix_copy");
  EXPECT_EQ(timeline.main[1].kind, Span::Kind::copy);
}

}  // namespace
}  // namespace scalemark::nf
