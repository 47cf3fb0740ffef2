#include "harness/workloads/nf/matrix_download.hpp"

#include <cstring>

#include "harness/workloads/nf/matrix_part.hpp"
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

}  // namespace
}  // namespace scalemark::nf
