#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// What an answer says of its pages stands before or after its features, so a look at its ends
/// spares most files from being parsed.
namespace talus::servers {

enum class PageSign : uint8_t {
  none,
  /// It has a count or a link, which only parsing can judge.
  possible,
  /// It says that the server held features back.
  certain,
};

[[nodiscard]] std::string ends_of_answer(std::string_view answer);
[[nodiscard]] PageSign page_sign_in(std::string_view ends);

/// For a file that GDAL can open by name. Only JSON and GML are looked into.
[[nodiscard]] PageSign page_sign_of_file(const std::string& path);

}  // namespace talus::servers
