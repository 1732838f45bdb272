#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "inputs/crs/crs.h"
#include "vectors/ogr_support.h"
#include "vectors/servers/json_answer.h"
#include "vectors/servers/service.h"
#include "vectors/servers/xml_answer.h"

namespace talus::servers {
namespace {

/// Keeps a request within the 2,000 or so characters that these servers take.
constexpr size_t ids_in_a_request = 100;
/// In degrees. The server may shift between datums in another way than PROJ does.
constexpr double datum_margin = 0.003;

struct ArcgisLayer {
  std::string name;
  WebAddress query;
};

/// A member of the answer to `query` with the parameter `flag` set.
Json ask_only(const WebAddress& query, const char* flag, const char* key) {
  const WebAddress asking = query.without({"orderByFields"}).with(flag, "true").with("f", "json");
  const Json answer = parse_json_answer(text_of_answer(fetch_answer(asking, false, 3)), key);
  return json_part(answer.contains(key) ? answer : json_part(answer, "properties"), key);
}

std::optional<int64_t> arcgis_count(const WebAddress& query) {
  return count_in_text(json_words(ask_only(query, "returnCountOnly", "count")));
}

/// Returns false if the server does not list its ids, or does not give a feature for each.
bool read_by_ids(const PagedQuery& paged, JoinedPages& pages) {
  const WebAddress& query = paged.address;
  std::vector<std::string> ids;
  for (const Json& id : ask_only(query, "returnIdsOnly", "objectIds"))
    ids.push_back(json_words(id));
  if (ids.empty() || std::ssize(ids) > most_features || arcgis_count(query) > std::ssize(ids))
    return false;
  pages.clear();
  size_t size = ids_in_a_request;
  for (size_t done = 0; done < ids.size();) {
    const auto batch = std::span(ids).subspan(done, std::min(size, ids.size() - done));
    const WebAddress asking = query.with("objectIds", fmt::format("{}", fmt::join(batch, ",")));
    const Page page = fetch_page(paged, asking);
    if (page.is_cut && !page.members.empty() && page.members.size() < batch.size()) {
      size = page.members.size();
      continue;
    }
    if (pages.add(page) != std::ssize(batch)) return false;
    done += batch.size();
  }
  return true;
}

class Arcgis final : public Service {
 public:
  explicit Arcgis(std::vector<ArcgisLayer> layers) : layers_(std::move(layers)) {}

  [[nodiscard]] std::vector<std::string> layer_names() const override {
    std::vector<std::string> names;
    for (const ArcgisLayer& layer : layers_) names.push_back(layer.name);
    return names;
  }

  [[nodiscard]] PagedQuery query(size_t layer, const VectorOptions& options) const override {
    const WebAddress& given = layers_[layer].query;
    // The server's own form sends every parameter, and leaves most of them empty.
    const auto lacks = [&](std::string_view key) { return given.find(key).value_or("").empty(); };
    WebAddress address = given.without({"resultOffset", "resultRecordCount"});
    if (lacks("where")) address = address.with("where", "1=1");
    if (lacks("outFields")) address = address.with("outFields", "*");
    if (lower_case(given.find("f").value_or("")) != "geojson") address = address.with("f", "json");
    const bool is_placed = !options.target_crs.empty() && options.source_crs.empty();
    if (const auto area = area_in_source(options.area, options.target_crs, wgs84_crs);
        area && is_placed && lacks("geometry")) {
      const Box2 box = area->grown(datum_margin);
      address =
          address
              .with("geometry", fmt::format("{},{},{},{}", std::max(box.low.x, -180.0),
                                            std::max(box.low.y, -90.0), std::min(box.high.x, 180.0),
                                            std::min(box.high.y, 90.0)))
              .with("geometryType", "esriGeometryEnvelope")
              .with("inSR", "4326")
              .with("spatialRel", "esriSpatialRelIntersects");
    }
    return {.address = address,
            .size_key = "resultRecordCount",
            .offset_key = "resultOffset",
            .size = size_in_address(given, {"resultRecordCount"}),
            .announces_more = true,
            .ask_count = [address] { return arcgis_count(address); }};
  }

  /// Layers from shapefiles, and servers before version 10.3, cannot page.
  Completeness read(const PagedQuery& query, JoinedPages& pages) const override {
    try {
      return read_pages(query, pages);
    } catch (const Refusal& refusal) {
      try {
        if (read_by_ids(query, pages)) return Completeness::checked;
      } catch (const ServerFault&) {
        throw Refusal(refusal);
      }
      throw;
    }
  }

 private:
  std::vector<ArcgisLayer> layers_;
};

}  // namespace

std::unique_ptr<Service> open_arcgis_query(const WebAddress& address) {
  return std::make_unique<Arcgis>(std::vector<ArcgisLayer>{{"features", address}});
}

std::unique_ptr<Service> open_arcgis(const WebAddress& address) {
  const std::string path = address.path();
  const std::string last = lower_case(path.substr(path.rfind('/') + 1));
  if (last != "featureserver" && last != "mapserver" && !count_in_text(last))
    return open_arcgis_query(address);
  const Json about = parse_json_answer(
      text_of_answer(fetch_answer(address.with("f", "json"), false)), "an ArcGIS service or layer");
  std::vector<ArcgisLayer> layers;
  if (count_in_text(last)) {
    const std::string name = json_words(json_part(about, "name"));
    layers.push_back({name.empty() ? "features" : name, address.with_path(path + "/query")});
  }
  for (const Json& layer : json_part(about, "layers")) {
    const Json& type = json_part(layer, "type");
    if (!json_part(layer, "subLayerIds").empty() || !(type.is_null() || type == "Feature Layer"))
      continue;
    const std::string id = percent_encoded(json_words(json_part(layer, "id")));
    std::string name = json_words(json_part(layer, "name"));
    const auto is_same = [&](const ArcgisLayer& other) {
      return lower_case(other.name) == lower_case(name);
    };
    if (name.empty() || std::ranges::any_of(layers, is_same)) name += "_" + id;
    layers.push_back({name, address.with_path(path + "/" + id + "/query")});
  }
  return std::make_unique<Arcgis>(std::move(layers));
}

}  // namespace talus::servers
