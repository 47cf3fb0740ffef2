#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/output/random_access_file.hpp"
#include "harness/output/write_ring.hpp"
#include "kernels/common/range.hpp"

namespace scalemark {

/// The part of a piece that fills only some of a page of the file.
struct Edge {
  std::uint64_t offset = 0;
  std::string bytes;
};

/// One rank's side of an OutputFile: sends the whole pages of its pieces through the ring, and
/// keeps their edges. Direct I/O cannot write those, and on a network file system two nodes that
/// write into one page may undo each other's bytes.
///
/// After a failed write, what is still queued is dropped and its events pass.
class PieceWriter {
 public:
  struct Progress {
    Event source_read;
    Event written;
  };

  /// Messages name `shown_as` in place of the scratch file at `path`.
  PieceWriter(WriteRing& ring, const std::filesystem::path& path,
              const std::filesystem::path& shown_as, bool try_direct);
  PieceWriter(const PieceWriter&) = delete;
  PieceWriter& operator=(const PieceWriter&) = delete;
  ~PieceWriter();

  /// Starts to write once `after` has passed.
  Progress write(Range place, const std::byte* from, const Event& after);
  /// Passes when all pieces so far are written.
  Event all_written() const { return all_of(written_); }
  /// If a write has failed: waits until no source is read any more, and throws its error.
  void throw_failure();
  /// Follows all_written().
  void finish(bool sync);

  bool is_direct() const { return direct_works_; }
  const std::vector<Range>& places() const { return places_; }
  /// Follows all_written().
  const std::deque<Edge>& edges() const { return edges_; }

 private:
  void unless_dropping(const std::function<void()>& work);
  Event keep_edge(Range place, const std::byte* from, const Event& after);
  Progress write_chunk(Range place, const std::byte* from, const Event& after);
  void put(Range place, const std::byte* from);

  WriteRing& ring_;
  RandomAccessFile buffered_;
  std::optional<RandomAccessFile> direct_;
  std::atomic<bool> direct_works_;
  std::atomic<bool> is_dropping_ = false;
  std::once_flag first_failure_;
  std::exception_ptr failure_;
  std::vector<Range> places_;
  std::deque<Edge> edges_;
  std::vector<Event> written_;  ///< By piece.
};

}  // namespace scalemark
