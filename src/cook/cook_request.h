#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sources/catalogue.h"
#include "talus/cook/cook_options.h"

namespace talus {

/// What a cook is to do, once its sources are listed and its options are checked against them.
struct CookRequest {
  std::vector<SourceFile> files;
  Frame frame = Frame::globe;
  CookOptions options;
  /// If set: a terrain whose painted layers or materials become the materials of a local cook.
  std::filesystem::path painted = {};
};

/// Throws an Error if the options do not suit each other, the frame or the output.
[[nodiscard]] CookRequest request_cook(const std::vector<std::string>& sources,
                                       const std::filesystem::path& output,
                                       const CookOptions& options, Summary& summary);

}  // namespace talus
