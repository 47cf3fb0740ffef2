#include "harness/output/piece_writer.hpp"

#include <fcntl.h>

#include <algorithm>
#include <memory>
#include <system_error>
#include <utility>

namespace scalemark {

PieceWriter::PieceWriter(WriteRing& ring, const std::filesystem::path& path,
                         const std::filesystem::path& shown_as, bool try_direct)
    : ring_(ring),
      buffered_(path, O_WRONLY, shown_as),
      direct_(try_direct ? RandomAccessFile::open_direct(path, O_WRONLY, shown_as) : std::nullopt),
      direct_works_(direct_.has_value()) {}

PieceWriter::~PieceWriter() {
  is_dropping_ = true;
  all_written().wait(Waiting::sleep);
}

PieceWriter::Progress PieceWriter::write(Range place, const std::byte* from, const Event& after) {
  const std::uint64_t page = io_block_bytes();
  const std::uint64_t first = std::min(round_up(place.begin, page), place.end);
  const Range pages{first, std::max(place.end / page * page, first)};
  std::vector<Event> read = {
      keep_edge({place.begin, pages.begin}, from, after),
      keep_edge({pages.end, place.end}, from + (pages.end - place.begin), after)};
  std::vector<Event> written = read;
  const std::uint64_t step = ring_.shape().slot_bytes;
  for (std::uint64_t offset = pages.begin; offset < pages.end; offset += step) {
    const Progress chunk = write_chunk({offset, std::min(offset + step, pages.end)},
                                       from + (offset - place.begin), after);
    read.push_back(chunk.source_read);
    written.push_back(chunk.written);
  }
  places_.push_back(place);
  return {all_of(std::move(read)), written_.emplace_back(all_of(std::move(written)))};
}

void PieceWriter::throw_failure() {
  if (is_dropping_) {
    all_written().wait();
    std::rethrow_exception(failure_);
  }
}

void PieceWriter::finish(bool sync) {
  throw_failure();
  if (sync) {
    buffered_.sync();  // Direct writes too may still sit in the drive's cache.
  }
  buffered_.flush();
}

void PieceWriter::unless_dropping(const std::function<void()>& work) {
  try {
    if (!is_dropping_) {
      work();
    }
  } catch (...) {
    std::call_once(first_failure_, [this] { failure_ = std::current_exception(); });
    is_dropping_ = true;
  }
}

Event PieceWriter::keep_edge(Range place, const std::byte* from, const Event& after) {
  if (place.empty()) {
    return {};
  }
  char* to = edges_.emplace_back(Edge{place.begin, std::string(place.size(), '\0')}).bytes.data();
  return ring_.run([=, this](WriteRing::Slot& slot) {
    unless_dropping([&] { slot.copy(to, from, place.size(), after); });
  });
}

PieceWriter::Progress PieceWriter::write_chunk(Range place, const std::byte* from,
                                               const Event& after) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(from) % io_block_bytes() == 0;
  if (ring_.device().is_host() && (is_aligned || !direct_works_)) {
    const Event written = ring_.run([=, this](WriteRing::Slot& /*slot*/) {
      unless_dropping([&] {
        after.wait(Waiting::sleep);
        put(place, from);
      });
    });
    return {written, written};
  }
  const auto copied = std::make_shared<HostSignal>();
  return {Event(copied), ring_.run([=, this](WriteRing::Slot& slot) {
            unless_dropping([&] { slot.copy(slot.data(), from, place.size(), after); });
            copied->pass();
            unless_dropping([&] { put(place, slot.data()); });
          })};
}

void PieceWriter::put(Range place, const std::byte* from) {
  if (direct_works_) {
    try {
      direct_->write_at(place.begin, from, place.size());
      return;
    } catch (const std::system_error& error) {
      // Some file systems accept O_DIRECT and then refuse its alignment, or a driver's memory.
      if (error.code() != std::errc::invalid_argument && error.code() != std::errc::bad_address) {
        throw;
      }
      direct_works_ = false;
    }
  }
  buffered_.write_at(place.begin, from, place.size());
}

}  // namespace scalemark
