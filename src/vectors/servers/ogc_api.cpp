#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "inputs/crs/crs.h"
#include "vectors/ogr_support.h"
#include "vectors/servers/json_answer.h"
#include "vectors/servers/service.h"

namespace talus::servers {
namespace {

constexpr int most_pages_of_collections = 1000;

struct Collection {
  std::string name;
  WebAddress items;
};

class OgcApi final : public Service {
 public:
  /// `takes_box` is false for a server that only pages in this way.
  OgcApi(std::vector<Collection> collections, bool takes_box)
      : collections_(std::move(collections)), takes_box_(takes_box) {}

  [[nodiscard]] std::vector<std::string> layer_names() const override {
    std::vector<std::string> names;
    for (const Collection& collection : collections_) names.push_back(collection.name);
    return names;
  }

  [[nodiscard]] PagedQuery query(size_t layer, const VectorOptions& options) const override {
    const WebAddress& items = collections_[layer].items;
    WebAddress address = items.without({"limit", "offset", "startindex"});
    // GeoJSON cannot say that it is in another CRS.
    if (takes_box_ && options.source_crs.empty()) address = address.without({"crs"});
    const bool is_in_degrees = options.source_crs.empty() || address.find("crs");
    const std::optional<Box2> box = area_in_source(options.area, options.target_crs,
                                                   is_in_degrees ? wgs84_crs : options.source_crs);
    if (box && takes_box_ && !address.find("bbox")) {
      const Box2 world{{-180, -90}, {180, 90}};
      const glm::dvec2 low = is_in_degrees ? glm::max(box->low, world.low) : box->low;
      const glm::dvec2 high = is_in_degrees ? glm::min(box->high, world.high) : box->high;
      address = address.with("bbox", fmt::format("{},{},{},{}", low.x, low.y, high.x, high.y));
    }
    PagedQuery paged{.address = address,
                     .size_key = "limit",
                     .offset_key = "offset",
                     .size = size_in_address(items, {"limit"}),
                     .follows_links = true,
                     .announces_more = true,
                     .wants_json = true};
    if (!paged.size && takes_box_) paged.size = options.page_size;
    return paged;
  }

 private:
  std::vector<Collection> collections_;
  bool takes_box_;
};

std::vector<Collection> listed_collections(const WebAddress& list, const std::string& folder) {
  std::vector<Collection> collections;
  WebAddress address = list.without({"limit", "offset", "startindex"});
  for (int page = 0; page < most_pages_of_collections; ++page) {
    const Json answer =
        parse_json_answer(text_of_answer(fetch_answer(address, true)), "a list of collections");
    bool has_news = false;
    for (const Json& collection : json_part(answer, "collections")) {
      const std::string id = json_words(json_part(collection, "id"));
      const std::string kind = lower_case(json_words(json_part(collection, "itemType")));
      if (id.empty() || std::ranges::count(collections, id, &Collection::name) > 0) continue;
      has_news = true;
      if (kind.empty() || kind == "feature")
        collections.push_back({id, list.with_path(folder + "/" + percent_encoded(id) + "/items")});
    }
    const std::string next = next_link(answer);
    if (next.empty() || !has_news) return collections;
    address = address.follow(next);
  }
  throw ServerFault("the server's list of collections does not end");
}

}  // namespace

std::unique_ptr<Service> open_ogc_api(const WebAddress& address) {
  // An address copied from a browser asks for a web page.
  const WebAddress given = address.find("f") == "html" ? address.with("f", "json") : address;
  std::string path = given.path();
  for (const std::string_view ending : {".html", ".json", ".geojson"}) {
    if (path.ends_with(ending)) path.resize(path.size() - ending.size());
  }
  constexpr std::string_view folder = "/collections";
  const size_t start = (path + "/").rfind(std::string(folder) + "/");
  if (start == std::string::npos || start + folder.size() == path.size()) {
    if (start == std::string::npos) path += folder;
    return std::make_unique<OgcApi>(listed_collections(given.with_path(path), path), true);
  }
  const size_t first = start + folder.size() + 1;
  const bool names_items = path.ends_with("/items") && path.size() > first + 5;
  const std::string id = path.substr(first, path.size() - first - (names_items ? 6 : 0));
  const bool is_as_given = names_items && !given.path().ends_with(".html");
  return std::make_unique<OgcApi>(
      std::vector<Collection>{
          {percent_decoded(id),
           is_as_given ? given : given.with_path(path.substr(0, first) + id + "/items")}},
      true);
}

std::unique_ptr<Service> open_linked_pages(const WebAddress& address) {
  return std::make_unique<OgcApi>(std::vector<Collection>{{"features", address}}, false);
}

}  // namespace talus::servers
