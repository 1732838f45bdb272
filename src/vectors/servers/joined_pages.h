#pragma once

#include <filesystem>
#include <fstream>
#include <unordered_set>

#include "vectors/servers/answer.h"

namespace talus::servers {

/// The pages of one layer as one temporary file, with each feature once. GDAL then gives a field
/// the type that suits all of its values.
class JoinedPages {
 public:
  /// The file is made in `folder`, and removed when this ends.
  explicit JoinedPages(const std::filesystem::path& folder);
  JoinedPages(const JoinedPages&) = delete;
  JoinedPages& operator=(const JoinedPages&) = delete;
  ~JoinedPages();

  /// Returns how many of the page's features are new.
  int64_t add(const Page& page);
  void clear();
  /// Ends the file. Throws an Error if it could not be written.
  const std::filesystem::path& finish();

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] const Envelope& envelope() const { return envelope_; }

 private:
  /// Whether the page is an earlier one, although its attributes may have changed since.
  [[nodiscard]] bool is_repeat(const Page& page);

  std::filesystem::path path_;
  std::ofstream file_;
  Envelope envelope_;
  int64_t count_ = 0;
  std::unordered_set<uint64_t> known_features_;
  std::unordered_set<uint64_t> known_pages_;
};

}  // namespace talus::servers
