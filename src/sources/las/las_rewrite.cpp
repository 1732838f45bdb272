#include "sources/las/las_rewrite.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/fail.h"
#include "sources/las/las_points.h"
#include "sources/las/stored_points.h"

namespace talus {
namespace {

/// Those that describe how the old file's bytes were laid out.
bool is_storage_record(const LasRecord& record) {
  return record.owner == "copc" ||
         (record.owner == laszip_record_owner && record.id == laszip_record_id);
}

/// A file that keeps its first failure for later, since LASzip cannot close a writer that has met
/// one.
class LasOutput final : public std::filebuf {
 public:
  void note(bool has_succeeded) {
    if (!has_succeeded && error_ == 0) error_ = errno != 0 ? errno : EIO;
  }
  /// The system's number, or zero.
  [[nodiscard]] int error() const { return error_; }

 private:
  int_type overflow(int_type byte) override {
    note(std::filebuf::overflow(byte) != traits_type::eof());
    return traits_type::not_eof(byte);
  }
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    note(std::filebuf::xsputn(bytes, count) == count);
    return count;
  }
  pos_type seekoff(off_type step, std::ios::seekdir from, std::ios::openmode mode) override {
    return noted(std::filebuf::seekoff(step, from, mode));
  }
  pos_type seekpos(pos_type place, std::ios::openmode mode) override {
    return noted(std::filebuf::seekpos(place, mode));
  }
  pos_type noted(pos_type place) {
    note(place != pos_type(-1));
    return error_ == 0 ? place : pos_type(0);
  }

  int error_ = 0;
};

/// Writes a file like another, with the points that it is given.
class LasCopy {
 public:
  LasCopy(LasInput& input, const LasLayout& layout, const std::filesystem::path& path,
          bool compressed)
      : input_(input), layout_(layout), path_(path.string()) {
    if (compressed)
      laszip_.emplace(path.filename().string(), layout.point_format, layout.point_size);
    output_.note(output_.open(path, std::ios::out | std::ios::binary) != nullptr);
    check();
    header_ = input.read(0, layout.header_size);
    write(header_);
    write_records();
    header_[las_at::point_format] = layout.point_format | (compressed ? las_compressed_bit : 0);
    set_las_field<uint32_t>(header_.data(), las_at::points_start, position());
    if (laszip_) check(laszip_->call(&LaszipCalls::open_writer_stream, file_, 1, 1));
  }

  void write_points(ByteView stored) {
    if (!laszip_) return write(stored);
    for (size_t at = 0; at < stored.size(); at += layout_.point_size) {
      laszip_->set_point(stored.data() + at);
      check(laszip_->call(&LaszipCalls::write_point));
    }
  }

  void finish() {
    if (laszip_) check(laszip_->call(&LaszipCalls::close_writer));
    write_extended_records();
    file_.seekp(0);
    write(header_);
    output_.note(output_.close() != nullptr);
    check();
  }

 private:
  void check(bool has_laszip_succeeded = true) {
    if (output_.error() != 0)
      fail("{}: cannot be written: {}.", path_, std::generic_category().message(output_.error()));
    if (!has_laszip_succeeded) fail("{}: cannot be written: {}.", path_, laszip_->error());
  }

  uint64_t position() { return static_cast<std::streamoff>(file_.tellp()); }

  void write(ByteView bytes) {
    file_.write(text_of(bytes).data(), std::ssize(bytes));
    check();
  }

  void copy(uint64_t start, uint64_t end) {
    constexpr uint64_t block = 1 << 20;
    for (; start < end; start += block) write(input_.read(start, std::min(block, end - start)));
  }

  void write_records() {
    uint32_t count = 0;
    uint64_t end = layout_.header_size;
    for (const LasRecord& record : layout_.records) {
      if (record.is_extended) continue;
      end = record.end();
      if (is_storage_record(record)) continue;
      copy(record.start, record.end());
      ++count;
    }
    if (laszip_) {
      uint8_t* record = nullptr;
      uint32_t size = 0;
      check(laszip_->call(&LaszipCalls::set_point_type_and_size, layout_.point_format,
                          layout_.point_size) &&
            laszip_->call(&LaszipCalls::create_laszip_vlr, &record, &size));
      write({record, size});
      ++count;
    }
    set_las_field(header_.data(), las_at::record_count, count);
    // Programs may keep bytes of their own here.
    copy(end, layout_.points_start);
  }

  void write_extended_records() {
    const uint64_t start = position();
    const bool may_have_waveforms =
        layout_.minor_version >= 3 && header_.size() >= las_at::extended_start;
    const uint64_t waveforms =
        may_have_waveforms ? las_field<uint64_t>(header_.data(), las_at::waveform_start) : 0;
    uint32_t count = 0;
    for (const LasRecord& record : layout_.records) {
      if (!record.is_extended || is_storage_record(record)) continue;
      if (record.start == waveforms)
        set_las_field(header_.data(), las_at::waveform_start, position());
      copy(record.start, record.end());
      ++count;
    }
    if (layout_.minor_version < 4) return;
    const bool had_some = las_field<uint32_t>(header_.data(), las_at::extended_count) > 0;
    if (had_some) set_las_field(header_.data(), las_at::extended_start, count > 0 ? start : 0);
    set_las_field(header_.data(), las_at::extended_count, count);
  }

  LasInput& input_;
  const LasLayout& layout_;
  std::string path_;
  Bytes header_;
  LasOutput output_;
  std::ostream file_{&output_};
  std::optional<Laszip> laszip_;
};

}  // namespace

void rewrite_classes(const LasFile& from, const std::filesystem::path& to, bool compressed,
                     const std::function<void(std::span<LasPoint>)>& classify) {
  LasInput input(from.path());
  const StoredPoints source(input);
  const LasLayout& layout = source.layout();
  if (layout.point_count != from.header().point_count)
    fail("{}: changed while it was being read. Run the command again.", from.path());
  LasCopy copy(input, layout, to, compressed);
  const uint64_t batch = std::min(65'536, (16 << 20) / layout.point_size);
  std::vector<LasPoint> points;
  source.read(0, layout.point_count, LasFields::all, batch, [&](std::span<uint8_t> stored) {
    points.resize(stored.size() / layout.point_size);
    unpack_las_points(layout, stored.data(), points);
    classify(points);
    store_las_classes(layout, points, stored.data());
    copy.write_points(stored);
    return true;
  });
  copy.finish();
}

}  // namespace talus
