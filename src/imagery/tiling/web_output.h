#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/formats/image_format.h"

namespace talus::imaging {

/// Throws an Error if `output` is named as something that imagery is not written into.
void require_imagery_name(const std::filesystem::path& output);

/// Gives an archive a Web Mercator imagery layer.
using LayerMaker = std::function<void(const std::filesystem::path& archive, const RunOptions&)>;

/// Writes a folder, a .pmtiles or a .mbtiles file. The archive behind it is kept in the cache, so
/// that the next run redoes only what is missing or has changed.
void make_web_tiles(const std::filesystem::path& output, ImageFormat format,
                    const std::string& base_url, const LayerMaker& make, const RunOptions& run,
                    Summary& summary);

}  // namespace talus::imaging
