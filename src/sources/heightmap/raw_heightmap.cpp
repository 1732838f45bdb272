#include <array>
#include <cmath>
#include <filesystem>

#include "core/fail.h"
#include "core/text.h"
#include "formats/json.h"
#include "sources/heightmap/heightmap_file.h"

namespace talus {
namespace {

struct RawTraits {
  const char* name;
  uint64_t bytes;
  double white;
};

RawTraits traits_of(RawType type) {
  constexpr std::array<RawTraits, 5> all{
      {{"u8", 1, 255}, {"u16", 2, 65535}, {"u16be", 2, 65535}, {"i16", 2, 32767}, {"f32", 4, 1}}};
  return all[static_cast<size_t>(type)];
}

template <class T>
void widen_samples(const uint8_t* bytes, std::span<float> values) {
  for (float& value : values) {
    T stored;
    std::memcpy(&stored, bytes, sizeof stored);
    bytes += sizeof stored;
    value = stored;
  }
}

void decode_raw_samples(RawType type, Bytes& bytes, std::span<float> values) {
  if (type == RawType::u16_big_endian) {
    for (size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  }
  const auto widen = type == RawType::u8    ? widen_samples<uint8_t>
                     : type == RawType::i16 ? widen_samples<int16_t>
                     : type == RawType::f32 ? widen_samples<float>
                                            : widen_samples<uint16_t>;
  widen(bytes.data(), values);
}

class RawHeightmap final : public HeightmapFile {
 public:
  RawHeightmap(std::string path, SourceBytes file, RawType type, PixelGrid grid,
               const SourceOptions& options)
      : HeightmapFile(
            std::move(path), std::move(grid), fmt::format("RAW, {}", traits_of(type).name),
            Shades{.white = traits_of(type).white, .is_float = type == RawType::f32}, options),
        file_(std::move(file)),
        type_(type),
        first_row_(options.heightmap.first_row) {}

 private:
  [[nodiscard]] Grid<float> read_stored(const Window& window) const override {
    const SourceBytes::Reader reader(file_);
    const uint64_t sample_bytes = traits_of(type_).bytes;
    const bool flipped = first_row_ == FirstRow::north;
    Grid<float> values(window.width, window.height);
    Bytes bytes(window.width * sample_bytes);
    // Forwards through the file, which may be in a zip.
    for (int i = 0; i < window.height; ++i) {
      const uint64_t row = (flipped ? grid().height - window.y - window.height : window.y) + i;
      reader.read((row * grid().width + window.x) * sample_bytes, bytes);
      decode_raw_samples(type_, bytes, values.row(flipped ? window.height - 1 - i : i));
    }
    return values;
  }

  SourceBytes file_;
  RawType type_;
  FirstRow first_row_;
};

/// Takes what the options leave open from the extension, and from the JSON file that Unreal writes.
HeightmapOptions with_file_hints(const std::string& path, HeightmapOptions options) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  std::optional<RawType> type;
  if (extension == ".r8") type = RawType::u8;
  if (extension == ".r16") type = RawType::u16;
  if (extension == ".r32") type = RawType::f32;

  const std::string side_path = std::filesystem::path(path).replace_extension(".json").string();
  if (SourceBytes::exists(side_path)) {
    const auto json = nlohmann::json::parse(side_text(side_path, {}), nullptr, false);
    const auto number = [&](const char* key) {
      return json_integer_if<int>(json_member(json, key)).value_or(0);
    };
    const glm::ivec2 size(number("width"), number("height"));
    if (!options.raw_size && size.x > 0 && size.y > 0) options.raw_size = size;
    if (number("bbp") == 8) type = RawType::u8;
    if (number("bbp") == 16) type = RawType::u16;
  }
  if (!options.raw_type) options.raw_type = type;
  return options;
}

struct RawShape {
  RawType type;
  int64_t width;
  int64_t height;
};

/// The one shape that fits the file's length and the options.
RawShape shape_of(const std::string& path, uint64_t length, const HeightmapOptions& options) {
  std::vector<RawType> types{RawType::u8, RawType::u16, RawType::f32};
  if (options.raw_type) types = {*options.raw_type};
  std::vector<RawShape> fits;
  std::string readings;
  for (const RawType type : types) {
    const uint64_t bytes = traits_of(type).bytes;
    const int64_t side = std::llround(std::sqrt(static_cast<double>(length) / bytes));
    const RawShape shape = options.raw_size
                               ? RawShape{type, options.raw_size->x, options.raw_size->y}
                               : RawShape{type, side, side};
    if (bytes * shape.width * shape.height != length) continue;
    readings += fmt::format("{}{} x {} of {}", fits.empty() ? "" : " or ", shape.width,
                            shape.height, traits_of(type).name);
    fits.push_back(shape);
  }
  if (fits.empty()) {
    const std::string shape = options.raw_size
                                  ? fmt::format("{} x {}", options.raw_size->x, options.raw_size->y)
                                  : "a square of";
    fail("{}: its {} bytes are not {} samples. Give --raw-size WxH and --raw-type.", path, length,
         shape);
  }
  if (fits.size() > 1) {
    fail(
        "{}: its size is ambiguous: {} bytes could be {}, or not square. Give --raw-type, and "
        "--raw-size WxH if it is not square.",
        path, length, readings);
  }
  return fits[0];
}

/// Ground read with the wrong width or byte order is far rougher than with the right one.
void warn_if_scrambled(const std::string& path, const SourceBytes& file, const RawShape& shape,
                       const HeightmapOptions& options, Summary& summary) {
  const auto count = static_cast<size_t>(std::min<int64_t>(shape.height / 2, 64) * shape.width);
  const uint64_t bytes = traits_of(shape.type).bytes;
  const Bytes middle = file.read(shape.height / 4 * shape.width * bytes, count * bytes);
  const auto roughness = [&](RawType type, size_t lag) {
    Bytes copy = middle;
    std::vector<float> values(count);
    decode_raw_samples(type, copy, values);
    double sum = 0;
    for (size_t i = lag; i < count; ++i) sum += std::abs(values[i] - values[i - lag]);
    return lag < count ? sum / static_cast<double>(count - lag) : NAN;
  };
  const double along = roughness(shape.type, 1);
  if (shape.type == RawType::u16 && along > 20 * roughness(RawType::u16_big_endian, 1)) {
    summary.warn(path + " is much smoother read as big-endian. Try --raw-type u16be.");
    return;
  }
  if (options.raw_size) return;
  const double across = roughness(shape.type, shape.width);
  for (const int64_t width : {shape.width * 2, shape.width * 4, shape.width / 2}) {
    if (width < 2 || shape.width * shape.height % width != 0) continue;
    if (across > 5 * roughness(shape.type, width)) {
      summary.warn(fmt::format("{} does not look square. Try --raw-size {}x{}.", path, width,
                               shape.width * shape.height / width));
      return;
    }
  }
}

}  // namespace

std::unique_ptr<RasterFile> open_raw_heightmap(const std::string& path,
                                               const SourceOptions& options, Summary& summary) {
  SourceBytes file(path);
  const HeightmapOptions hinted = with_file_hints(path, options.heightmap);
  const RawShape shape = shape_of(path, file.size(), hinted);
  PixelGrid grid = unplaced_grid(path, shape.width, shape.height, options, summary);
  warn_if_scrambled(path, file, shape, hinted, summary);
  summary.note(
      fmt::format("RAW samples were read as {} x {} of {}, starting in the {} (--first-row).",
                  shape.width, shape.height, traits_of(shape.type).name,
                  hinted.first_row == FirstRow::north ? "north" : "south"));
  return std::make_unique<RawHeightmap>(path, std::move(file), shape.type, std::move(grid),
                                        options);
}

}  // namespace talus
