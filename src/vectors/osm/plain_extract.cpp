#include "vectors/osm/plain_extract.h"

#include <charconv>
#include <utility>

#include "vectors/osm/osm_collection.h"

namespace talus {
namespace {

/// Looks at one XML tag after another. Attributes cannot hold "<", so each runs up to the next.
class ExtractCheck {
 public:
  [[nodiscard]] bool accepts(std::string_view tag) {
    if (tag.starts_with("tag ") || tag.starts_with('/')) return true;
    // GDAL looks for the id in the first attribute only.
    if (tag.starts_with("nd ref="))
      return !has(tag, "lat=") && ++way_nodes_ <= OsmCollection::most_way_nodes;
    const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/>"));
    const std::optional<OsmKind> kind = osm_kind(name);
    if (!kind) return name != "nd" && name != "remark" && name != "error" && name != "center";
    way_nodes_ = 0;
    if (has(tag, "delete") || has(tag, "false")) return false;

    constexpr std::string_view id_key = " id=";
    const size_t at = tag.find(id_key);
    if (at == std::string_view::npos || at + id_key.size() >= tag.size()) return false;
    // GDAL's index of nodes ends here.
    constexpr int64_t id_limit = int64_t{64} * INT32_MAX;
    int64_t id = 0;
    std::from_chars(tag.data() + at + id_key.size() + 1, tag.data() + tag.size(), id);
    const bool has_nodes = kind == OsmKind::node || last_.second > 0;
    const std::pair next(*kind, id);
    return has_nodes && id > 0 && id < id_limit && std::exchange(last_, next) < next;
  }

 private:
  static bool has(std::string_view tag, std::string_view word) {
    return tag.find(word) != std::string_view::npos;
  }

  std::pair<OsmKind, int64_t> last_{OsmKind::node, 0};
  size_t way_nodes_ = 0;
};

}  // namespace

bool is_plain_extract(const TextFile& file) {
  constexpr size_t longest_tag = size_t{1} << 20;
  // GDAL knows the format by its first kilobyte.
  constexpr size_t latest_start = 1000;
  if (!file.suits_gdal() || file.head().find("<osm") > latest_start) return false;
  ExtractCheck check;
  bool is_plain = true;
  std::string text;
  file.read([&](std::string_view piece) {
    is_plain = piece.find(undecoded_mark) == std::string_view::npos && text.size() < longest_tag;
    text += piece;
    size_t start = 0;
    for (size_t end = 0; is_plain && (end = text.find('<', start)) != std::string::npos;) {
      is_plain = check.accepts({text.data() + start, end - start});
      start = end + 1;
    }
    text.erase(0, start);
    return is_plain;
  });
  return is_plain;
}

}  // namespace talus
