#pragma once

#include <string>
#include <string_view>

/// The scripts that go beside the images. They read everything from import.json, so no user's text
/// is ever part of them.
namespace talus {

extern const std::string_view unreal_script;
extern const std::string_view unreal_colour_script;
extern const std::string_view unity_script;
[[nodiscard]] std::string terrain3d_script();
[[nodiscard]] std::string hterrain_script();

}  // namespace talus
