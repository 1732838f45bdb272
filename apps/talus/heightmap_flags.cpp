#include <cmath>

#include "source_flags.h"

namespace talus::cli {

void add_heightmap_flags(Command& command, HeightmapOptions& options) {
  command.group("Heightmap options");
  command.option("--pixel-size", "METRES", "The spacing of a raster with no georeferencing",
                 options.pixel_size);
  command.option("--black-white", "LOW,HIGH", "The heights of black and white in PNG, RAW and EXR",
                 options.black_white);
  command.custom("--raw-size", "WxH", "The columns and rows of a RAW file that is not square",
                 [&options](const std::string& text) {
                   const std::vector<double> sides = parse_numbers(text, 2, 'x');
                   for (const double side : sides) {
                     if (side >= 2 && side <= 1e9 && side == std::floor(side)) continue;
                     throw UsageError("expected two whole numbers from 2, as in 1025x513");
                   }
                   options.raw_size = glm::ivec2(sides[0], sides[1]);
                 });
  command.choice<RawType>("--raw-type", "The samples of a RAW file",
                          {{"u8", RawType::u8},
                           {"u16", RawType::u16},
                           {"u16be", RawType::u16_big_endian},
                           {"i16", RawType::i16},
                           {"f32", RawType::f32}},
                          options.raw_type);
  command.choice<FirstRow>("--first-row", "Where a RAW file starts (default: north; Unity: south)",
                           {{"north", FirstRow::north}, {"south", FirstRow::south}},
                           options.first_row);
  command.choice<RgbEncoding>(
      "--rgb-encoding", "Read colour images as heights",
      {{"mapbox", RgbEncoding::mapbox}, {"terrarium", RgbEncoding::terrarium}},
      options.rgb_encoding);
}

}  // namespace talus::cli
