#include "sources/las/stored_points.h"

#include <algorithm>
#include <list>

#include "core/fail.h"
#include "sources/las/laz_chunks.h"

namespace talus {
namespace {

/// An open file, and how far it has been read. To go on from there is far quicker than to start
/// again, in a zip or in the middle of a chunk.
struct LasCursor {
  LasCursor(const StoredPoints* points, const std::string& path) : owner(points), input(path) {}

  const StoredPoints* owner;
  LasInput input;
  uint64_t next = 0;
  std::unique_ptr<LazDecoder> decoder;
};

/// The cursors that no read is using, the latest first.
class IdleLasCursors {
 public:
  static IdleLasCursors& all() {
    // Never destroyed, since a file may outlive any static object.
    static auto* const cursors = new IdleLasCursors;
    return *cursors;
  }

  /// The owner's that is nearest before `point`, or else another of its own, or else a new one.
  std::unique_ptr<LasCursor> take(const StoredPoints& owner, uint64_t point) {
    std::unique_lock lock(mutex_);
    auto best = cursors_.end();
    for (auto cursor = cursors_.begin(); cursor != cursors_.end(); ++cursor) {
      // For one that is past the point, the distance wraps round to more than any other.
      if ((*cursor)->owner == &owner &&
          (best == cursors_.end() || point - (*cursor)->next < point - (*best)->next)) {
        best = cursor;
      }
    }
    if (best == cursors_.end()) {
      lock.unlock();
      return std::make_unique<LasCursor>(&owner, owner.layout().path);
    }
    std::unique_ptr<LasCursor> cursor = std::move(*best);
    cursors_.erase(best);
    return cursor;
  }

  void put(std::unique_ptr<LasCursor> cursor) {
    constexpr size_t most_idle = 32;
    const std::scoped_lock lock(mutex_);
    cursors_.push_front(std::move(cursor));
    if (cursors_.size() > most_idle) cursors_.pop_back();
  }

  void close(const StoredPoints& owner) {
    const std::scoped_lock lock(mutex_);
    cursors_.remove_if([&](const auto& cursor) { return cursor->owner == &owner; });
  }

 private:
  std::mutex mutex_;
  std::list<std::unique_ptr<LasCursor>> cursors_;
};

}  // namespace

StoredPoints::StoredPoints(LasInput& input) : layout_(read_las_layout(input)) {
  if (!layout_.is_compressed) return;
  scheme_ = read_laz_scheme(input, layout_);
  is_indexed_ = is_copc(layout_, *scheme_);
  if (layout_.point_count > 0) require_laszip(layout_.path);
}

StoredPoints::~StoredPoints() { IdleLasCursors::all().close(*this); }

const std::vector<LazChunk>& StoredPoints::chunks() const {
  const std::scoped_lock lock(chunks_mutex_);
  if (chunks_) return *chunks_;
  if (!scheme_) return chunks_.emplace();
  std::unique_ptr<LasCursor> cursor = IdleLasCursors::all().take(*this, 0);
  chunks_ = (is_indexed_ ? read_copc_chunks : read_laz_chunks)(cursor->input, layout_, *scheme_);
  IdleLasCursors::all().put(std::move(cursor));
  return *chunks_;
}

const LazChunk& StoredPoints::chunk_of(uint64_t point) const {
  return *std::prev(std::ranges::upper_bound(chunks(), point, {}, &LazChunk::first));
}

void StoredPoints::read(uint64_t first, uint64_t count, LasFields fields, uint64_t batch,
                        const Visitor& visit) const {
  if (first > layout_.point_count || count > layout_.point_count - first) {
    fail("{}: has {} points, but {} from number {} on were asked for.", layout_.path,
         layout_.point_count, count, first);
  }
  if (count == 0) return;
  if (scheme_) static_cast<void>(chunks());
  const uint64_t end = first + count;
  const size_t size = layout_.point_size;
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(std::min(batch, count) * size);
  std::unique_ptr<LasCursor> cursor = IdleLasCursors::all().take(*this, first);
  std::unique_ptr<LazDecoder>& decoder = cursor->decoder;
  bool goes_on = true;
  for (uint64_t& next = cursor->next = first; goes_on && next < end;) {
    std::span stored(buffer.get(), std::min(batch, end - next) * size);
    if (scheme_) {
      if (!decoder || !decoder->reaches(next, fields))
        decoder =
            std::make_unique<LazDecoder>(cursor->input, layout_, *scheme_, chunk_of(next), fields);
      stored = stored.first(decoder->read(next, stored) * size);
    } else {
      cursor->input.read(layout_.points_start + next * size, stored);
    }
    next += stored.size() / size;
    if (decoder && !decoder->reaches(next, fields)) decoder.reset();
    goes_on = visit(stored);
  }
  IdleLasCursors::all().put(std::move(cursor));
}

}  // namespace talus
