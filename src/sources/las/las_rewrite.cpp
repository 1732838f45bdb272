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

/// Writes a file like another, with the points that it is given.
class LasCopy {
 public:
  LasCopy(LasInput& input, const LasLayout& layout, const std::filesystem::path& path,
          bool compressed)
      : input_(input), layout_(layout), path_(path.string()) {
    if (compressed)
      laszip_.emplace(path.filename().string(), layout.point_format, layout.point_size);
    errno = 0;
    file_.open(path, std::ios::binary | std::ios::trunc);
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
    file_.close();
    check();
  }

 private:
  void check(bool has_laszip_succeeded = true) {
    if (file_.fail()) {
      fail("{}: cannot be written: {}.", path_,
           std::generic_category().message(errno != 0 ? errno : EIO));
    }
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
  std::ofstream file_;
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
