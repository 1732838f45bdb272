#include "sources/las/laszip_library.h"

#include <cstdlib>
#include <cstring>
#include <optional>
#include <vector>

#include "core/fail.h"
#include "core/platform_library.h"
#include "sources/las/las_layout.h"

namespace talus {
namespace {

static_assert(offsetof(LaszipPoint, time) == 32 && offsetof(LaszipPoint, extra_size) == 80);

std::string laszip_setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The system's copy, and then the two places where scripts/setup may put one.
std::vector<std::string> laszip_places() {
  if (std::string own = laszip_setting("TALUS_LASZIP"); !own.empty()) return {own};
  const std::string name = "liblaszip.so.8";
  std::vector<std::string> places{name, "/usr/local/lib/talus/" + name};
  std::string cache = laszip_setting("XDG_CACHE_HOME");
  if (const std::string home = laszip_setting("HOME"); cache.empty() && !home.empty())
    cache = home + "/.cache";
  if (cache.starts_with('/')) places.push_back(cache + "/talus-tools/laszip/lib/" + name);
  return places;
}

std::optional<LaszipCalls> laszip_calls_in(void* library) {
  bool has_all = true;
  const auto find = [&]<class Call>(Call& call, const char* name) {
    call = reinterpret_cast<Call>(platform::find_symbol(library, name));
    has_all = has_all && call != nullptr;
  };
  LaszipCalls calls{};
  find(calls.create, "laszip_create");
  find(calls.destroy, "laszip_destroy");
  find(calls.get_error, "laszip_get_error");
  find(calls.get_point_pointer, "laszip_get_point_pointer");
  find(calls.decompress_selective, "laszip_decompress_selective");
  find(calls.seek_point, "laszip_seek_point");
  find(calls.read_point, "laszip_read_point");
  find(calls.close_reader, "laszip_close_reader");
  find(calls.set_point_type_and_size, "laszip_set_point_type_and_size");
  find(calls.write_point, "laszip_write_point");
  find(calls.close_writer, "laszip_close_writer");
  // These three have C++ linkage.
  find(calls.open_reader_stream, "_Z25laszip_open_reader_streamPvRSiPi");
  find(calls.open_writer_stream, "_Z25laszip_open_writer_streamPvRSoii");
  find(calls.create_laszip_vlr, "_Z24laszip_create_laszip_vlrPvPPhPj");
  return has_all ? std::optional(calls) : std::nullopt;
}

std::optional<LaszipCalls> load_laszip() {
  for (const std::string& place : laszip_places()) {
    void* library = platform::load_library(place);
    if (library == nullptr) continue;
    if (const std::optional<LaszipCalls> calls = laszip_calls_in(library)) return calls;
  }
  return std::nullopt;
}

const LaszipCalls& laszip_calls(const std::string& path) {
  static const std::optional<LaszipCalls> calls = load_laszip();
  if (calls) return *calls;
  const std::string own = laszip_setting("TALUS_LASZIP");
  fail(
      "{}: LAZ files need the LASzip library, {}. Install it with talus's scripts/setup, or as the "
      "package liblaszip8 (Debian 13), or take laszip from conda-forge and set TALUS_LASZIP to its "
      "liblaszip.so.8. Plain LAS files need none of this.",
      path,
      own.empty() ? "which is not installed"
                  : fmt::format("and TALUS_LASZIP names {}, which does not load as that", own));
}

}  // namespace

void require_laszip(const std::string& path) { laszip_calls(path); }

Laszip::Laszip(const std::string& path, uint8_t point_format, uint16_t point_size)
    : calls_(laszip_calls(path)),
      point_format_(point_format),
      extra_size_(point_size - las_point_size(point_format)) {
  if (calls_.create(&handle_) != 0 || !call(&LaszipCalls::get_point_pointer, &point_))
    fail("{}: LASzip could not start. There may be too little memory.", path);
}

Laszip::~Laszip() {
  // Each of the first two does nothing unless one is open.
  calls_.close_reader(handle_);
  calls_.close_writer(handle_);
  calls_.destroy(handle_);
}

std::string Laszip::error() {
  char* text = nullptr;
  return call(&LaszipCalls::get_error, &text) && text != nullptr ? text : "unknown cause";
}

template <class Visit>
void Laszip::for_later_fields(const Visit& visit) const {
  const LasOptionalFields fields = las_optional_fields(point_format_);
  if (fields.has_time) visit(point_->time.data(), 8);
  if (fields.colour_size == 6) visit(point_->colour.data(), 6);
  if (fields.colour_size == 8) visit(point_->colour.data(), 8);
  if (fields.has_wave_packet) visit(point_->wave_packet.data(), point_->wave_packet.size());
  if (extra_size_ > 0) visit(point_->extra, extra_size_);
}

void Laszip::get_point(uint8_t* stored) const {
  const uint8_t* narrow = point_->narrow.data();
  std::memcpy(stored, narrow, 20);
  if (point_format_ >= 6) {
    stored[14] = point_->wide_returns;
    stored[15] =
        (point_->wide_flags >> 4) | ((point_->wide_flags & 0x0c) << 2) | (narrow[14] & 0xc0);
    stored[16] = point_->wide_class;
    set_las_field(stored, 18, point_->wide_scan_angle);
    std::memcpy(stored + 20, narrow + 18, 2);
  }
  stored += point_format_ >= 6 ? 22 : 20;
  for_later_fields([&](const uint8_t* field, size_t size) {
    std::memcpy(stored, field, size);
    stored += size;
  });
}

void Laszip::set_point(const uint8_t* stored) {
  uint8_t* narrow = point_->narrow.data();
  std::memcpy(narrow, stored, 20);
  if (point_format_ >= 6) {
    // The library wants the three older flags in both places.
    narrow[14] = stored[15] & 0xc0;
    narrow[15] = static_cast<uint8_t>(stored[15] << 5);
    narrow[16] = 0;
    std::memcpy(narrow + 18, stored + 20, 2);
    point_->wide_returns = stored[14];
    point_->wide_flags = static_cast<uint8_t>((stored[15] << 4) | ((stored[15] & 0x30) >> 2) | 1);
    point_->wide_class = stored[16];
    point_->wide_scan_angle = las_field<int16_t>(stored, 18);
  }
  stored += point_format_ >= 6 ? 22 : 20;
  for_later_fields([&](uint8_t* field, size_t size) {
    std::memcpy(field, stored, size);
    stored += size;
  });
}

}  // namespace talus
