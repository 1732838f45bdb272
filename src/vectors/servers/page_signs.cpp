#include "vectors/servers/page_signs.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "vectors/servers/xml_answer.h"

namespace talus::servers {
namespace {

constexpr size_t end_length = 1 << 16;
/// Parsing takes many times a file's size in memory, and no page is this large.
constexpr uint64_t largest_parsed = 100'000'000;

/// The text from the value of a JSON member or an XML attribute on. Empty if there is none.
std::string_view text_after_key(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == std::string_view::npos) return "";
  return text.substr(std::min(text.find_first_not_of("\"':= ", at + key.size()), text.size()));
}

}  // namespace

std::string ends_of_answer(std::string_view answer) {
  return std::string(answer.substr(0, end_length))
      .append(answer.substr(answer.size() - std::min(answer.size(), end_length)));
}

PageSign page_sign_in(std::string_view ends) {
  const auto count = [ends](std::string_view key) {
    return count_in_text(text_after_key(ends, key));
  };
  const std::optional<int64_t> returned = count("numberReturned");
  if (text_after_key(ends, "exceededTransferLimit").starts_with("true") ||
      (returned > 0 && count("numberMatched") > returned)) {
    return PageSign::certain;
  }
  const auto has = [ends](const char* word) { return ends.find(word) != std::string_view::npos; };
  const bool has_link =
      std::ranges::any_of(std::array{R"("next")", R"("_next")", "nextLink", R"( next=")"}, has);
  const bool has_count = !returned && (count("numberMatched") || count("totalFeatures"));
  return has_link || has_count ? PageSign::possible : PageSign::none;
}

PageSign page_sign_of_file(const std::string& path) {
  const std::string name = lower_case(path);
  if (!name.ends_with("json") && !name.ends_with(".gml") && !name.ends_with(".xml"))
    return PageSign::none;
  const GdalSession quiet;
  VSILFILE* file = VSIFOpenL(path.c_str(), "rb");
  if (file == nullptr) return PageSign::none;
  std::string ends(2 * end_length, '\0');
  size_t size = VSIFReadL(ends.data(), 1, end_length, file);
  if (size == end_length && VSIFSeekL(file, 0, SEEK_END) == 0 &&
      VSIFSeekL(file, VSIFTellL(file) - end_length, SEEK_SET) == 0) {
    size += VSIFReadL(ends.data() + size, 1, end_length, file);
  }
  const bool is_large = VSIFTellL(file) > largest_parsed;
  VSIFCloseL(file);
  const PageSign sign = page_sign_in({ends.data(), size});
  return is_large && sign == PageSign::possible ? PageSign::none : sign;
}

}  // namespace talus::servers
