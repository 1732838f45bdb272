#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>

/// LASzip 3, which talus loads when it first meets a LAZ file, and so can be built without.
namespace talus {

/// The layout of the library's `laszip_point`.
struct LaszipPoint {
  /// As a point of format 0 is stored.
  std::array<uint8_t, 20> narrow;
  int16_t wide_scan_angle;
  /// From the lowest bit: two that mark formats 6 to 10, two of the channel, and four flags.
  uint8_t wide_flags;
  uint8_t wide_class;
  uint8_t wide_returns;
  std::array<uint8_t, 7> padding;
  std::array<uint8_t, 8> time;
  std::array<uint8_t, 8> colour;
  std::array<uint8_t, 29> wave_packet;
  int32_t extra_size;
  uint8_t* extra;
};

/// Each is the library's function of that name with "laszip_" before it, and returns 0 on success.
struct LaszipCalls {
  int32_t (*create)(void**);
  int32_t (*destroy)(void*);
  int32_t (*get_error)(void*, char**);
  int32_t (*get_point_pointer)(void*, LaszipPoint**);
  int32_t (*decompress_selective)(void*, uint32_t);
  int32_t (*open_reader_stream)(void*, std::istream&, int*);
  int32_t (*seek_point)(void*, int64_t);
  int32_t (*read_point)(void*);
  int32_t (*close_reader)(void*);
  int32_t (*set_point_type_and_size)(void*, uint8_t, uint16_t);
  int32_t (*create_laszip_vlr)(void*, uint8_t**, uint32_t*);
  int32_t (*open_writer_stream)(void*, std::ostream&, int, int);
  int32_t (*write_point)(void*);
  int32_t (*close_writer)(void*);
};

/// Throws an Error that names `path` and says what to install, if the library cannot be loaded.
void require_laszip(const std::string& path);

/// One reader or writer of the library's. Its stream must outlive it.
class Laszip {
 public:
  /// For points of this format and size, in the file at `path`.
  Laszip(const std::string& path, uint8_t point_format, uint16_t point_size);
  Laszip(const Laszip&) = delete;
  Laszip& operator=(const Laszip&) = delete;
  ~Laszip();

  /// Calls one of LaszipCalls, and returns whether it succeeded.
  template <class Call, class... Args>
  [[nodiscard]] bool call(Call LaszipCalls::* function, Args&&... args) {
    return (calls_.*function)(handle_, args...) == 0;
  }
  [[nodiscard]] std::string error();

  /// Copy the library's current point to and from the form in which a LAS file stores it.
  void get_point(uint8_t* stored) const;
  void set_point(const uint8_t* stored);

 private:
  /// Visits the library's place and the size of each field after the first 20 or 22 bytes.
  template <class Visit>
  void for_later_fields(const Visit& visit) const;

  const LaszipCalls& calls_;
  void* handle_ = nullptr;
  LaszipPoint* point_ = nullptr;
  uint8_t point_format_;
  size_t extra_size_;
};

/// What a point format holds after its first fields, in this order.
struct LasOptionalFields {
  bool has_time;
  /// 0, 6, or 8 with near infrared.
  uint16_t colour_size;
  bool has_wave_packet;
};

[[nodiscard]] constexpr LasOptionalFields las_optional_fields(uint8_t format) {
  const bool has_infrared = format == 8 || format == 10;
  const bool has_colour = format == 2 || format == 3 || format == 5 || format == 7;
  return {.has_time = format != 0 && format != 2,
          .colour_size = static_cast<uint16_t>(has_infrared ? 8 : (has_colour ? 6 : 0)),
          .has_wave_packet = format == 4 || format == 5 || format >= 9};
}

}  // namespace talus
