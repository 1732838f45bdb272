#include <cpl_vsi.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <utility>

#include "core/credentials.h"
#include "core/fail.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "vectors/feature_file.h"
#include "vectors/ogr_support.h"
#include "vectors/text_encoding.h"

namespace talus {
namespace {

// GDAL's own settings give a few tags a column and drop others. These keep all in one field.
const char* osm_settings_option() {
  static std::once_flag once;
  static std::string text =
      "closed_ways_are_polygons=aeroway,amenity,boundary,building,building:part,craft,geological,"
      "historic,landcover,landuse,leisure,military,natural,office,place,shop,sport,tourism,water,"
      "wetland,area:highway,waterway=riverbank,waterway=dock,highway=platform,"
      "public_transport=platform\nattribute_name_laundering=no\n";
  std::call_once(once, [] {
    for (const char* layer :
         {"points", "lines", "multipolygons", "multilinestrings", "other_relations"}) {
      text += fmt::format("[{}]\nosm_id=yes\nall_tags=yes\nignore=created_by\n", layer);
      if (layer == std::string_view("points")) text += "unsignificant=created_by,source,ele\n";
    }
    VSIFCloseL(VSIFileFromMemBuffer("/vsimem/talus_osm.ini", reinterpret_cast<GByte*>(text.data()),
                                    text.size(), FALSE));
  });
  return "CONFIG_FILE=/vsimem/talus_osm.ini";
}

// Reads "key"=>"value","key"=>"value", where a backslash escapes the next character.
void add_osm_tags(std::string_view text, std::vector<Attribute>& attributes) {
  size_t at = 0;
  const auto quoted = [&] {
    std::string content;
    at = std::min(text.find('"', at), text.size());
    for (++at; at < text.size() && text[at] != '"'; ++at) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      content += text[at];
    }
    ++at;
    force_utf8(content);
    return content;
  };
  while (at < text.size()) {
    std::string key = quoted();
    attributes.push_back({std::move(key), quoted()});
  }
}

FieldType ogr_field_type(OGRFieldDefnH field) {
  if (OGR_Fld_GetSubType(field) == OFSTBoolean && OGR_Fld_GetType(field) == OFTInteger) {
    return FieldType::boolean;
  }
  switch (OGR_Fld_GetType(field)) {
    case OFTInteger:
    case OFTInteger64:
      return FieldType::integer;
    case OFTReal:
      return FieldType::real;
    default:
      return FieldType::text;
  }
}

std::string ogr_field_text(OGRFeatureH feature, int index) {
  std::string text = OGR_F_GetFieldAsString(feature, index);
  const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, index));
  if (type == OFTDate || type == OFTDateTime) {
    std::ranges::replace(text, '/', '-');
    std::ranges::replace(text, ' ', 'T');
    // A time zone of whole hours is written without its minutes.
    if (type == OFTDateTime && text.find_last_of("+-") + 3 == text.size()) text += ":00";
  }
  return text;
}

class OgrFile final : public FeatureFile {
 public:
  OgrFile(std::string path, std::string name) : path_(std::move(path)), name_(std::move(name)) {
    const GdalSession session;
    open();
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset_.get()); ++i) {
      OGRLayerH layer = GDALDatasetGetLayer(dataset_.get(), i);
      const bool relations = is_osm_ && OGR_L_GetGeomType(layer) == wkbGeometryCollection;
      if (OGR_L_GetGeomType(layer) == wkbNone || relations) continue;
      layers_.push_back(describe(layer));
      numbers_.push_back(i);
    }
    if (layers_.empty()) fail("{}: has no layer with geometry.", name_);
  }

  [[nodiscard]] const std::vector<VectorLayer>& layers() const override { return layers_; }
  [[nodiscard]] bool is_openstreetmap() const override { return is_osm_; }

  void read(std::span<const LayerRequest> requests,
            const std::function<void(RawFeature&)>& visit) override {
    const GdalSession session;
    OgrSettings settings;
    apply_settings(settings);
    if (is_osm_) {
      read_osm(requests, visit);
    } else {
      for (size_t i = 0; i < requests.size(); ++i) read_layer(requests, i, visit);
    }
    if (session.failed()) fail_unreadable(path_, name_, "vector data", session.error());
  }

 private:
  static void apply_settings(OgrSettings& settings) {
    std::error_code ignored;
    settings.set("CPL_TMPDIR", std::filesystem::temp_directory_path(ignored).string());
    settings.set("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
    settings.set("OGR_GEOJSON_MAX_OBJ_SIZE", "2000");
    settings.set("OGR_GEOMETRY_ACCEPT_UNCLOSED_RING", "YES");
  }

  void open() {
    const GdalSession session;
    OgrSettings settings;
    apply_settings(settings);
    GDALDriverH driver = GDALIdentifyDriverEx(path_.c_str(), GDAL_OF_VECTOR, nullptr, nullptr);
    driver_ = driver != nullptr ? GDALGetDriverShortName(driver) : "";
    is_osm_ = driver_ == "OSM";
    std::vector<const char*> options;
    if (is_osm_) options.push_back(osm_settings_option());
    // Reading must leave nothing beside the user's file.
    if (driver_ == "GML") options.push_back("WRITE_GFS=NO");
    options.push_back(nullptr);
    dataset_.reset(open_recorded(path_, GDAL_OF_VECTOR, options.data()));
    if (!dataset_) fail_unreadable(path_, name_, "vector data", session.error());
  }

  [[nodiscard]] VectorLayer describe(OGRLayerH layer) const {
    // A layer from a URL may be named after all of it.
    VectorLayer described{without_credentials(OGR_L_GetName(layer)), ogr_layer_crs(layer)};
    force_utf8(described.name);
    described.clockwise =
        driver_ == "ESRI Shapefile" || driver_ == "OpenFileGDB" || driver_ == "ESRIJSON";
    if (is_osm_) {
      described.clockwise.reset();
      described.fields = {{"osm_id", FieldType::text}};
      return described;
    }
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
      described.fields.push_back({OGR_Fld_GetNameRef(field), ogr_field_type(field)});
      force_utf8(described.fields.back().name);
    }
    return described;
  }

  [[nodiscard]] OGRLayerH handle(const LayerRequest& request) const {
    return GDALDatasetGetLayer(dataset_.get(), numbers_[request.layer]);
  }

  static void start_feature(OGRFeatureH source, const VectorLayer& layer, RawFeature& raw) {
    Feature& feature = raw.feature;
    feature.id = OGR_F_GetFID(source);
    feature.layer = layer.name;
    feature.attributes.clear();
    feature.points.clear();
    feature.lines.clear();
    feature.polygons.clear();
    raw.recoded = false;
    add_ogr_geometry(OGR_F_GetGeometryRef(source), feature);
  }

  static void add_attributes(OGRFeatureH source, const VectorLayer& layer, RawFeature& raw) {
    for (int i = 0; i < static_cast<int>(layer.fields.size()); ++i) {
      if (OGR_F_IsFieldSetAndNotNull(source, i) == 0) continue;
      Attribute& attribute = raw.feature.attributes.emplace_back();
      attribute.name = layer.fields[i].name;
      switch (layer.fields[i].type) {
        case FieldType::boolean:
          attribute.value = OGR_F_GetFieldAsInteger(source, i) != 0;
          break;
        case FieldType::integer:
          attribute.value = int64_t{OGR_F_GetFieldAsInteger64(source, i)};
          break;
        case FieldType::real:
          attribute.value = OGR_F_GetFieldAsDouble(source, i);
          break;
        case FieldType::text:
          if (force_utf8(attribute.value.emplace<std::string>(ogr_field_text(source, i)))) {
            raw.recoded = true;
          }
      }
    }
  }

  void read_layer(std::span<const LayerRequest> requests, size_t index,
                  const std::function<void(RawFeature&)>& visit) const {
    const LayerRequest& request = requests[index];
    OGRLayerH layer = handle(request);
    OGR_L_SetSpatialFilter(layer, nullptr);
    const auto total = static_cast<double>(OGR_L_GetFeatureCount(layer, FALSE));
    // Without an index the filter saves nothing, and it would hide broken geometry uncounted.
    if (request.area && OGR_L_TestCapability(layer, OLCFastSpatialFilter) != 0) {
      OGR_L_SetSpatialFilterRect(layer, request.area->low.x, request.area->low.y,
                                 request.area->high.x, request.area->high.y);
    }
    OGR_L_ResetReading(layer);
    RawFeature raw{index};
    double count = 0;
    while (const OgrFeature source{OGR_L_GetNextFeature(layer)}) {
      start_feature(source.get(), layers_[request.layer], raw);
      add_attributes(source.get(), layers_[request.layer], raw);
      const double share = total > 0 ? std::min(++count / total, 1.0) : 0;
      raw.done = (static_cast<double>(index) + share) / static_cast<double>(requests.size());
      visit(raw);
    }
  }

  // The layers come mixed, in one pass. No spatial filter is set: it would cut ways short.
  void read_osm(std::span<const LayerRequest> requests,
                const std::function<void(RawFeature&)>& visit) {
    if (std::exchange(was_read_, true)) open();
    std::string wanted = "SET interest_layers = ";
    for (const LayerRequest& request : requests) wanted += layers_[request.layer].name + ",";
    wanted.pop_back();
    GDALDatasetExecuteSQL(dataset_.get(), wanted.c_str(), nullptr, nullptr);
    RawFeature raw;
    OGRLayerH layer = nullptr;
    while (const OgrFeature source{
        GDALDatasetGetNextFeature(dataset_.get(), &layer, &raw.done, nullptr, nullptr)}) {
      const auto request = std::ranges::find_if(
          requests, [&](const LayerRequest& other) { return handle(other) == layer; });
      if (request == requests.end()) continue;
      raw.request = request - requests.begin();
      start_feature(source.get(), layers_[request->layer], raw);
      raw.feature.attributes.push_back({"osm_id", std::to_string(raw.feature.id)});
      const int tags = OGR_F_GetFieldIndex(source.get(), "all_tags");
      add_osm_tags(OGR_F_GetFieldAsString(source.get(), tags), raw.feature.attributes);
      visit(raw);
    }
  }

  std::string path_;
  std::string name_;
  std::string driver_;
  bool is_osm_ = false;
  bool was_read_ = false;
  OgrDataset dataset_;
  std::vector<VectorLayer> layers_;
  std::vector<int> numbers_;
};

}  // namespace

std::unique_ptr<FeatureFile> open_ogr_file(const std::string& path, const std::string& name) {
  return std::make_unique<OgrFile>(path, name);
}

}  // namespace talus
