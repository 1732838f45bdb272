#include "sources/text_grid/parsed_heights.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/cache.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"
#include "inputs/files/input_state.h"
#include "talus/core/version.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

/// Follows the heights in a record.
struct RecordEnd {
  GridShape shape;
  uint64_t version = 0;
};

/// Changes with anything that the heights depend on.
uint64_t version_of(const GridSource& file) {
  // Raise this when a parser's results change.
  constexpr uint64_t method = 3;
  const std::string outer = outermost_file(file.path);
  const uint64_t contents = is_remote_file(outer)
                                ? hash_text(state_of({Input::Kind::file, outer}).stamp)
                                : checksum_of_input(outer);
  const std::string choices = file.encoding + '\n' + file.columns + '\n' + file.height_field;
  return hash_text(choices, hash_text(version(), hash_number(method, contents)));
}

/// A record that is being written, and is removed unless it is finished.
class RecordWriter {
 public:
  explicit RecordWriter(const fs::path& record)
      : record_(record), part_(unique_part_name(record)), output_(part_, std::ios::binary) {
    if (output_.is_open()) return;
    // Without a cache the record lasts only as long as it is mapped.
    part_ = fs::temp_directory_path() / part_.filename();
    output_.open(part_, std::ios::binary);
  }
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter() {
    std::error_code renamed;
    fs::remove(part_, renamed);
  }

  void write(std::span<const std::byte> bytes) {
    output_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    check();
  }

  [[nodiscard]] std::unique_ptr<platform::MappedFile> finish(const RecordEnd& end) {
    write(std::as_bytes(std::span(&end, 1)));
    output_.close();
    check();
    platform::flush_to_disk(part_);
    auto mapped = std::make_unique<platform::MappedFile>(part_);
    std::error_code only_a_shortcut;
    fs::rename(part_, record_, only_a_shortcut);
    return mapped;
  }

 private:
  void check() const {
    if (output_.fail()) {
      fail("{}: cannot be written: {}. Set TALUS_CACHE to another folder.",
           part_.parent_path().string(), std::generic_category().message(errno));
    }
  }

  fs::path record_;
  fs::path part_;
  std::ofstream output_;
};

}  // namespace

ParsedHeights::ParsedHeights(const GridSource& file, const GridParser& parse, bool is_small) {
  if (is_small) {
    parse_into({}, 0, parse);
    return;
  }
  const std::string place = fs::absolute(outermost_file(file.path)).string();
  const fs::path record =
      cache::place_to_use(cache::Kind::conversions, hash_text(place + file.path));
  const uint64_t version = version_of(file);
  if (!recall(record, version)) parse_into(record, version, parse);
}

bool ParsedHeights::recall(const fs::path& record, uint64_t version) {
  std::unique_ptr<platform::MappedFile> mapped;
  try {
    mapped = std::make_unique<platform::MappedFile>(record);
  } catch (const Error&) {
    return false;
  }
  const ByteView bytes = mapped->bytes();
  RecordEnd end;
  if (bytes.size() < sizeof end) return false;
  std::memcpy(static_cast<void*>(&end), bytes.last(sizeof end).data(), sizeof end);
  if (end.version != version || bytes.size() != end.shape.cells() * sizeof(float) + sizeof end)
    return false;
  shape_ = end.shape;
  mapped_ = std::move(mapped);
  return true;
}

void ParsedHeights::parse_into(const fs::path& record, uint64_t version, const GridParser& parse) {
  std::optional<RecordWriter> writer;
  shape_ = parse([&](std::span<const float> heights) {
    if (!writer && !record.empty() &&
        std::ssize(in_memory_) + std::ssize(heights) > most_in_memory) {
      writer.emplace(record).write(std::as_bytes(std::span(in_memory_)));
      in_memory_ = std::vector<float>();
    }
    if (writer) {
      writer->write(std::as_bytes(heights));
    } else {
      in_memory_.insert(in_memory_.end(), heights.begin(), heights.end());
    }
  });
  if (writer) mapped_ = writer->finish({shape_, version});
}

std::span<const float> ParsedHeights::values() const {
  if (!mapped_) return in_memory_;
  return {reinterpret_cast<const float*>(mapped_->bytes().data()),
          static_cast<size_t>(shape_.cells())};
}

void ParsedHeights::release_pages() const {
  if (mapped_) mapped_->release_pages();
}

}  // namespace talus
