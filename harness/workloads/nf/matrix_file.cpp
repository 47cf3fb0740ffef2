#include "harness/workloads/nf/matrix_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/common/json.hpp"
#include "harness/common/spreadsheet.hpp"
#include "harness/workloads/nf/identity.hpp"
#include "harness/workloads/nf/matrix_check.hpp"

namespace scalemark::nf {
namespace {

/// Collective, since only the leader has the names.
MatrixLayout share_layout(const Output& output, const Subject& subject, Team& team) {
  const AlignmentView alignment = subject.alignment();
  std::vector<std::string> labels;
  if (MatrixLayout(output, alignment.rows, alignment.columns).is_text()) {
    for (std::uint32_t row = 0; team.is_leader() && row < alignment.rows; ++row) {
      labels.push_back(text_cell(subject.name_of(row)));
    }
    std::string message = pack(labels);
    team.broadcast(message);
    labels = unpack(message).get<std::vector<std::string>>();
  }
  return {output, alignment.rows, alignment.columns, std::move(labels)};
}

Range rows_of_rank(std::uint32_t rows, const Team& team) {
  const Range bands = share_of({0, divide_up(rows, band_step)}, team.rank(), team.size());
  return {std::min<std::uint64_t>(bands.begin * band_step, rows),
          std::min<std::uint64_t>(bands.end * band_step, rows)};
}

}  // namespace

Needs MatrixFile::needs_of(const Output& output, const Task& task) {
  const MatrixLayout layout(output, task.rows, task.columns);
  const std::uint64_t encoded_bytes = layout.place_of({0, std::min(task.rows, band_step)}).size();
  return {
      .device_bytes = band_bytes(task.rows, task.columns),
      .host_bytes = band_bytes(task.rows, task.columns) + 2 * encoded_bytes + RingShape().bytes(),
      .disk_bytes = layout.place_of({0, task.rows}).size()};
}

MatrixFile::MatrixFile(Output output, const Context& context, const Subject& subject,
                       const Task& task, std::string_view convention)
    : output_(std::move(output)),
      context_(context),
      alignment_(subject.alignment()),
      task_(task),
      layout_(share_layout(output_, subject, context.team)),
      own_rows_(rows_of_rank(task.rows, context.team)),
      reader_(context.device, task),
      host_(make_host_device(context.device.threads())),
      ring_(*host_) {
  if (output_.content == Content::identity) {
    residues_ = count_residues(alignment_);
  }
  if (context.team.is_leader()) {
    frame_ = make_frame(output_, layout_, alignment_, convention,
                        [&](std::uint32_t row) { return subject.name_of(row); });
  }
  std::array<std::uint64_t, 2> frame_bytes{frame_.head.size(), frame_.tail.size()};
  context.team.sum(frame_bytes);
  head_bytes_ = frame_bytes[0];
  tail_bytes_ = frame_bytes[1];
  std::uint64_t encoded_bytes = 0;
  for (const Range rows : bands_of(own_rows_)) {
    encoded_bytes = std::max(encoded_bytes, layout_.place_of(rows).size());
  }
  for (Buffer& buffer : encoded_) {
    buffer = host_->allocate(encoded_bytes);
  }
}

void MatrixFile::reset() {
  file_.emplace(context_.team, ring_, output_.path,
                head_bytes_ + layout_.place_of({0, task_.rows}).size() + tail_bytes_,
                Durability::synced, output_.rule);
}

void MatrixFile::write(Counter& counter, std::uint32_t* counts, StageClock& clock) {
  std::array<OutputFile::Piece, 2> pieces{};
  for (const Range rows : bands_of(own_rows_)) {
    context_.show_status([&] {
      return fmt::format("matrix row {}/{}", rows.begin - own_rows_.begin + 1, own_rows_.size());
    });
    const std::size_t slot = rows.begin / band_step % encoded_.size();
    const Range place = layout_.place_of(rows);
    clock.enter("matrix");
    const Cells matches = reader_.read(counter, rows, counts, &clock);
    clock.enter("write");
    file_->wait_for_source(pieces[slot]);
    clock.enter("encode");
    layout_.encode(matches, rows, residues_.data(), encoded_[slot].as<std::byte>(),
                   host_->threads());
    pieces[slot] = file_->write(head_bytes_ + place.begin, encoded_[slot].data(), place.size());
  }
  clock.enter("write");
  file_->write(0, frame_.head.data(), frame_.head.size());
  file_->write(head_bytes_ + layout_.place_of({0, task_.rows}).size(), frame_.tail.data(),
               frame_.tail.size());
  file_->complete();
}

void MatrixFile::check() const {
  for (const auto [row, partner] : sample_pairs(own_rows_, task_.rows, /*upper_only=*/false)) {
    std::string bytes(layout_.value_bytes(), '\0');
    file_->read(head_bytes_ + layout_.offset_of(row, partner), bytes.data(), bytes.size());
    if (output_.content == Content::identity) {
      check_identity(alignment_, {row, partner}, layout_.decode(bytes));
    } else {
      check_matches(alignment_, task_.rule, {row, partner}, layout_.decode(bytes));
    }
  }
}

}  // namespace scalemark::nf
