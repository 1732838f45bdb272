#include <fmt/core.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/text.h"
#include "vectors/ogr_support.h"
#include "vectors/servers/service.h"
#include "vectors/servers/xml_answer.h"

namespace talus::servers {
namespace {

/// A request with one of these may have no BBOX of talus's.
constexpr std::array<std::string_view, 6> wfs_selections{
    "bbox", "filter", "cql_filter", "featureid", "resourceid", "storedquery_id"};

struct FeatureType {
  std::string name;
  /// As the server writes it.
  std::string crs;
};

std::string first_text_named(pugi::xml_node within, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const std::vector<pugi::xml_node> found = elements_named(within, name);
    if (!found.empty()) return std::string(without_outer_space(found[0].text().get()));
  }
  return "";
}

/// The code at the end of any of the ways to name an EPSG CRS.
std::optional<int64_t> epsg_code_in(std::string_view crs) {
  if (lower_case(crs).find("epsg") == std::string::npos) return std::nullopt;
  return count_in_text(crs.substr(crs.find_last_of(":/#") + 1));
}

std::string urn_of(int64_t code) { return fmt::format("urn:ogc:def:crs:EPSG::{}", code); }

bool has_north_first(int64_t code) {
  OGRSpatialReferenceH crs = OSRNewSpatialReference(nullptr);
  const bool north_first =
      OSRImportFromEPSGA(crs, static_cast<int>(code)) == OGRERR_NONE &&
      (OSREPSGTreatsAsLatLong(crs) != 0 || OSREPSGTreatsAsNorthingEasting(crs) != 0);
  OSRRelease(crs);
  return north_first;
}

/// For GDAL, which would fetch a name that is a URL. Empty if it is not known.
std::string plain_crs_name(std::string_view crs) {
  if (const auto code = epsg_code_in(crs)) return fmt::format("EPSG:{}", *code);
  return crs.ends_with("CRS84") || crs == "CRS:84" ? "EPSG:4326" : "";
}

class Wfs final : public Service {
 public:
  explicit Wfs(const WebAddress& given)
      : given_(given),
        base_(given
                  .without({"request", "typename", "typenames", "count", "maxfeatures",
                            "startindex", "resulttype", "outputformat", "acceptversions"})
                  .with("SERVICE", "WFS")) {
    const WebAddress asking = about_service().with("REQUEST", "GetCapabilities");
    const pugi::xml_document capabilities = parse_xml_answer(
        text_of_answer(fetch_answer(asking, false)), "WFS_Capabilities", "a WFS's capabilities");
    version_ = capabilities.document_element().attribute("version").as_string("2.0.0");
    // A server may describe itself in its newest version, whichever was asked for.
    if (const std::string wanted = given.find("version").value_or(""); wanted.starts_with("1."))
      version_ = std::min(version_, wanted);
    base_ = base_.with("VERSION", version_);
    // Servers disagree on the order of the axes of "EPSG:4326", but not on that of its URN.
    if (const auto code = epsg_code_in(given.find("srsname").value_or(""));
        code && version_ != "1.0.0")
      base_ = base_.with("SRSNAME", urn_of(*code));
    read_constraints(capabilities);
    read_types(capabilities);
  }

  [[nodiscard]] std::vector<std::string> layer_names() const override {
    std::vector<std::string> names;
    for (const FeatureType& type : types_) names.push_back(type.name);
    return names;
  }

  [[nodiscard]] PagedQuery query(size_t layer, const VectorOptions& options) const override {
    WebAddress address = base_.with("REQUEST", "GetFeature");
    if (!given_.find("storedquery_id"))
      address = address.with(is_second() ? "TYPENAMES" : "TYPENAME", types_[layer].name);
    if (const std::string box = box_for(types_[layer], options); !box.empty())
      address = address.with("BBOX", box);
    PagedQuery paged{.address = address,
                     .size_key = is_second() ? "COUNT" : "MAXFEATURES",
                     .offset_key = "STARTINDEX",
                     .size = size_in_address(given_, {"count", "maxfeatures"}),
                     .cap = cap_};
    if (!paged.size && can_page_)
      paged.size = std::min<int64_t>(options.page_size, cap_.value_or(most_features));
    const std::string format = given_.find("outputformat").value_or("");
    if (lower_case(format).find("json") != std::string::npos)
      paged.address = address.with("OUTPUTFORMAT", format);
    // Version 1.0 cannot count. Most of its servers speak 1.1 too, which reads a box differently.
    if (version_ == "1.0.0" && !address.find("bbox") && !address.find("filter"))
      address = address.with("VERSION", "1.1.0");
    paged.ask_count = [hits = address.with("RESULTTYPE", "hits")] {
      return parse_gml_page(fetch_answer(hits, false, 3).body).total;
    };
    return paged;
  }

  [[nodiscard]] LayerDescription describe(size_t layer) const override {
    const FeatureType& type = types_[layer];
    const std::optional<int64_t> code = epsg_code_in(type.crs);
    LayerDescription described{plain_crs_name(type.crs), code && version_ != "1.0.0" &&
                                                             !type.crs.starts_with("EPSG:") &&
                                                             has_north_first(*code)};
    WebAddress asking = about_service().with("REQUEST", "DescribeFeatureType");
    asking = asking.with("TYPENAME", type.name);
    if (is_second()) asking = asking.with("TYPENAMES", type.name);
    try {
      const std::string answer = fetch_answer(asking, false, 3).body;
      const pugi::xml_document schema = parse_xml_answer(answer, "schema", "a schema");
      // GDAL would fetch what a schema includes, from wherever that is.
      if (elements_named(schema, "include").empty()) described.schema = answer;
    } catch (const ServerFault&) {
      described.schema.clear();  // The features themselves show their fields.
    }
    return described;
  }

 private:
  [[nodiscard]] bool is_second() const { return !version_.starts_with("1."); }

  [[nodiscard]] WebAddress about_service() const {
    WebAddress address = base_.without({"srsname", "propertyname", "sortby"});
    for (const std::string_view key : wfs_selections) address = address.without({key});
    return address;
  }

  void read_constraints(pugi::xml_node capabilities) {
    for (const pugi::xml_node constraint : elements_named(capabilities, "Constraint")) {
      const std::string_view name = constraint.attribute("name").value();
      const std::string value = first_text_named(constraint, {"DefaultValue", "Value"});
      if (name == "ImplementsResultPaging") can_page_ = lower_case(value) == "true";
      if ((name == "CountDefault" || name == "DefaultMaxFeatures") && count_in_text(value) > 0)
        cap_ = count_in_text(value);
    }
  }

  void read_types(pugi::xml_node capabilities) {
    std::vector<FeatureType> all;
    for (const pugi::xml_node type : elements_named(capabilities, "FeatureType")) {
      all.push_back(
          {first_text_named(type, {"Name"}), base_.find("srsname").value_or(first_text_named(
                                                 type, {"DefaultCRS", "DefaultSRS", "SRS"}))});
    }
    const std::string named =
        given_.find("typenames").value_or(given_.find("typename").value_or(""));
    if (given_.find("storedquery_id")) {
      types_ = {{"features", base_.find("srsname").value_or("")}};
    } else if (named.empty()) {
      types_ = all;
    } else {
      for (const auto part : std::views::split(named, ',')) {
        const std::string name(part.begin(), part.end());
        auto found = std::ranges::find(all, name, &FeatureType::name);
        if (found == all.end()) {
          found = std::ranges::find(all, local_name(name),
                                    [](const FeatureType& type) { return local_name(type.name); });
        }
        types_.push_back({name, found == all.end() ? "" : found->crs});
      }
    }
  }

  [[nodiscard]] std::string box_for(const FeatureType& type, const VectorOptions& options) const {
    const std::optional<int64_t> code = epsg_code_in(type.crs);
    const std::string crs = plain_crs_name(type.crs);
    const auto is_given = [&](std::string_view key) { return given_.find(key).has_value(); };
    // A box of version 1.0 is in the layer's own CRS, whichever the features are asked for in.
    if (crs.empty() || std::ranges::any_of(wfs_selections, is_given) ||
        (version_ == "1.0.0" && is_given("srsname"))) {
      return "";
    }
    const std::optional<Box2> box = area_in_source(
        options.area, options.target_crs, options.source_crs.empty() ? crs : options.source_crs);
    if (!box) return "";
    const auto [low, high] = std::pair(box->low, box->high);
    std::string east_first = fmt::format("{},{},{},{}", low.x, low.y, high.x, high.y);
    if (version_ == "1.0.0") return east_first;
    if (!code) return east_first + "," + type.crs;
    return fmt::format("{},{}",
                       has_north_first(*code)
                           ? fmt::format("{},{},{},{}", low.y, low.x, high.y, high.x)
                           : east_first,
                       urn_of(*code));
  }

  WebAddress given_;
  WebAddress base_;
  std::string version_;
  bool can_page_ = false;
  std::optional<int64_t> cap_;
  std::vector<FeatureType> types_;
};

}  // namespace

std::unique_ptr<Service> open_wfs(const WebAddress& address) {
  return std::make_unique<Wfs>(address);
}

}  // namespace talus::servers
