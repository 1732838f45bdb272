#include "export/engines/row_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/fail.h"
#include "export/engines/run_deflate.h"
#include "export/png_chunks.h"

namespace talus {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  fail("{}: cannot write it: {}.", path.string(), std::generic_category().message(errno));
}

class RawRows final : public RowFile {
 public:
  RawRows(std::filesystem::path path, int height, bool south_first)
      : path_(std::move(path)), height_(height), south_first_(south_first) {}

  void add_row(ByteView row) override { rows_.emplace_back(row.begin(), row.end()); }

  void flush() override {
    if (rows_.empty()) return;
    const uint64_t first = south_first_ ? height_ - written_ - rows_.size() : written_;
    if (south_first_) std::ranges::reverse(rows_);
    ByteWriter bytes;
    bytes.reserve(rows_.size() * rows_[0].size());
    for (const Bytes& row : rows_) bytes.put_array(row);
    write_at(path_, first * rows_[0].size(), bytes.take());
    written_ += rows_.size();
    rows_.clear();
  }

 private:
  std::filesystem::path path_;
  uint64_t height_;
  bool south_first_;
  uint64_t written_ = 0;
  std::vector<Bytes> rows_;
};

/// Each row is stored as its difference from the one above.
class PngRows final : public RowFile {
 public:
  PngRows(std::filesystem::path path, RowFormat format, glm::ivec2 size)
      : path_(std::move(path)),
        rows_left_(size.y),
        is_16_bit_(format == RowFormat::png_grey16),
        above_(static_cast<size_t>(size.x) * pixel_bytes(format)) {
    put_png_start(pending_, size, is_16_bit_ ? 16 : 8,
                  format == RowFormat::png_rgba8 ? PngColours::rgba : PngColours::grey);
    constexpr std::array<uint8_t, 2> zlib_header{0x78, 0x01};
    put_png_chunk(pending_, "IDAT", zlib_header);
  }

  void add_row(ByteView row) override {
    constexpr uint8_t up_filter = 2;
    constexpr size_t part_bytes = 1 << 17;
    filtered_.push_back(up_filter);
    filtered_.resize(filtered_.size() + row.size());
    const std::span<uint8_t> differences = std::span(filtered_).last(row.size());
    std::ranges::transform(row, above_, differences.begin(), std::minus<>());
    std::ranges::copy(row, above_.begin());
    if (is_16_bit_) swap_byte_pairs(differences);
    if (--rows_left_ == 0 || filtered_.size() >= part_bytes) compress();
  }

  void flush() override {
    if (!filtered_.empty()) compress();
    filtered_.shrink_to_fit();
    const Bytes bytes = std::exchange(pending_, {}).take();
    write_at(path_, written_, bytes);
    written_ += bytes.size();
  }

 private:
  static void swap_byte_pairs(std::span<uint8_t> bytes) {
    for (size_t i = 0; i < bytes.size(); i += 2) {
      uint16_t pair = 0;
      std::memcpy(&pair, &bytes[i], 2);
      pair = std::rotl(pair, 8);
      std::memcpy(&bytes[i], &pair, 2);
    }
  }

  void compress() {
    checksum_ = libdeflate_adler32(checksum_, filtered_.data(), filtered_.size());
    put_png_chunk(pending_, "IDAT", deflate_runs(filtered_, rows_left_ == 0));
    filtered_.clear();
    if (rows_left_ > 0) return;
    put_png_chunk(pending_, "IDAT", big_endian(checksum_));
    put_png_chunk(pending_, "IEND", {});
  }

  std::filesystem::path path_;
  int rows_left_;
  bool is_16_bit_;
  Bytes above_;
  Bytes filtered_;
  uint32_t checksum_ = 1;
  ByteWriter pending_;
  uint64_t written_ = 0;
};

class ExrRows final : public RowFile {
 public:
  ExrRows(std::filesystem::path path, glm::ivec2 size, bool is_grey)
      : path_(std::move(path)), rows_left_(size.y), row_(size.x), zeros_(size.x) {
    std::filesystem::create_directories(path_.parent_path());
    stream_.open(path_, std::ios::binary);
    if (!stream_) fail_to_write(path_);
    Imf::Header header(size.x, size.y);
    header.compression() = Imf::ZIP_COMPRESSION;
    header.zipCompressionLevel() = 1;
    Imf::FrameBuffer buffer;
    for (const char* name : {"R", "G", "B"}) {
      header.channels().insert(name, Imf::Channel(Imf::FLOAT));
      float* values = is_grey || *name == 'R' ? row_.data() : zeros_.data();
      // With no stride between rows, every row comes from this one.
      buffer.insert(name,
                    Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(values), sizeof(float), 0));
    }
    guarded([&] {
      output_ = std::make_unique<Imf::StdOFStream>(stream_, path_.string().c_str());
      file_ = std::make_unique<Imf::OutputFile>(*output_, header, 0);
      file_->setFrameBuffer(buffer);
    });
  }

  void add_row(ByteView row) override {
    std::memcpy(row_.data(), row.data(), row.size());
    guarded([&] { file_->writePixels(1); });
    --rows_left_;
  }

  void flush() override {
    if (rows_left_ > 0) return;
    // Its destructor writes the index and hides failures, which the stream still shows.
    file_.reset();
    stream_.close();
    if (!stream_) fail_to_write(path_);
  }

 private:
  template <class Action>
  void guarded(Action action) {
    try {
      action();
    } catch (const std::exception& error) {
      fail("{}: cannot write it: {}", path_.string(), error.what());
    }
  }

  std::filesystem::path path_;
  int rows_left_;
  std::vector<float> row_;
  std::vector<float> zeros_;
  std::ofstream stream_;
  std::unique_ptr<Imf::StdOFStream> output_;
  std::unique_ptr<Imf::OutputFile> file_;
};

}  // namespace

int pixel_bytes(RowFormat format) {
  switch (format) {
    case RowFormat::png_grey8:
      return 1;
    case RowFormat::png_grey16:
    case RowFormat::raw16:
    case RowFormat::raw16_south_first:
      return 2;
    default:
      return 4;
  }
}

std::unique_ptr<RowFile> open_row_file(const std::filesystem::path& path, RowFormat format,
                                       glm::ivec2 size) {
  switch (format) {
    case RowFormat::raw16:
    case RowFormat::raw16_south_first:
      return std::make_unique<RawRows>(path, size.y, format == RowFormat::raw16_south_first);
    case RowFormat::exr_grey:
    case RowFormat::exr_red:
      return std::make_unique<ExrRows>(path, size, format == RowFormat::exr_grey);
    default:
      return std::make_unique<PngRows>(path, format, size);
  }
}

void write_at(const std::filesystem::path& path, uint64_t offset, ByteView bytes) {
  std::ofstream file(path, std::ios::binary | std::ios::in);
  if (!file) {
    std::error_code reported_below;
    std::filesystem::create_directories(path.parent_path(), reported_below);
    file.open(path, std::ios::binary);
  }
  file.seekp(static_cast<std::streamoff>(offset));
  file << text_of(bytes);
  file.close();
  if (!file) fail_to_write(path);
}

}  // namespace talus
