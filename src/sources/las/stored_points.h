#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "sources/las/laz_decoder.h"

namespace talus {

/// A file's points as plain LAS stores them, whether or not the file is compressed. Safe to use
/// from several threads. All such objects share a few open files, which they keep between reads.
class StoredPoints {
 public:
  /// Gets whole points, which it may change. Returns false to stop the reading.
  using Visitor = std::function<bool(std::span<uint8_t>)>;

  /// Reads the header. Throws an Error if that cannot be true.
  explicit StoredPoints(LasInput& input);
  StoredPoints(const StoredPoints&) = delete;
  StoredPoints& operator=(const StoredPoints&) = delete;
  ~StoredPoints();

  [[nodiscard]] const LasLayout& layout() const { return layout_; }
  [[nodiscard]] bool is_indexed() const { return is_indexed_; }
  /// Empty for plain LAS.
  [[nodiscard]] const std::vector<LazChunk>& chunks() const;
  /// The one that holds the file's point of that number.
  [[nodiscard]] const LazChunk& chunk_of(uint64_t point) const;

  /// Visits `count` points from `first` on, at most `batch` at a time, and never from two chunks.
  void read(uint64_t first, uint64_t count, LasFields fields, uint64_t batch,
            const Visitor& visit) const;

 private:
  LasLayout layout_;
  std::optional<LazScheme> scheme_;
  bool is_indexed_ = false;
  mutable std::mutex chunks_mutex_;
  mutable std::optional<std::vector<LazChunk>> chunks_;
};

}  // namespace talus
