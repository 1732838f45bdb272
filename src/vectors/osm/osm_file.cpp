#include "vectors/osm/osm_file.h"

#include <cpl_vsi.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "inputs/crs/crs.h"
#include "inputs/files/recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "vectors/ogr_support.h"
#include "vectors/osm/osm_collection.h"
#include "vectors/osm/plain_extract.h"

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
    restore_undecoded(content);
    return content;
  };
  while (at < text.size()) {
    std::string key = quoted();
    attributes.push_back({std::move(key), quoted()});
  }
}

class OsmFile final : public FeatureFile {
 public:
  explicit OsmFile(TextFile file) : file_(std::move(file)) {
    record_file(file_.path());
    for (const char* name : {"points", "lines", "multilinestrings", "multipolygons"})
      layers_.push_back({name, wgs84_crs, {{"osm_id", FieldType::text}}});
  }

  [[nodiscard]] const std::vector<VectorLayer>& layers() const override { return layers_; }
  [[nodiscard]] bool is_openstreetmap() const override { return true; }

  // The layers come mixed, in one pass. No spatial filter is set: it would cut ways short.
  void read(std::span<const LayerRequest> requests,
            const std::function<void(RawFeature&)>& visit) override {
    const GdalSession session;
    OgrSettings settings;
    settings.set_for_reading();
    const char* const drivers[] = {"OSM", nullptr};
    const char* const options[] = {osm_settings_option(), nullptr};
    const OgrDataset dataset(GDALOpenEx(plain_extract().c_str(),
                                        GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers, options,
                                        nullptr));
    if (dataset) read_layers(dataset.get(), requests, visit);
    if (!dataset || session.failed())
      fail_unreadable(file_.path(), file_.name(), "vector data", session.error());
  }

 private:
  /// The file's own path, or that of a copy which GDAL can read.
  const std::string& plain_extract() {
    if (!is_prepared_ && (file_.is_json() || (file_.is_xml() && !is_plain_extract(file_)))) {
      OsmCollection collection(file_.name());
      (file_.is_xml() ? read_osm_xml : read_overpass_json)(file_, collection);
      copy_ = std::make_unique<MemoryFile>("extract.osm", file_.name());
      original_ids_ = collection.write(*copy_);
    }
    is_prepared_ = true;
    return copy_ ? copy_->path() : file_.path();
  }

  void read_layers(GDALDatasetH dataset, std::span<const LayerRequest> requests,
                   const std::function<void(RawFeature&)>& visit) const {
    std::string wanted = "SET interest_layers = ";
    std::vector<OGRLayerH> handles;
    for (const LayerRequest& request : requests) {
      wanted += layers_[request.layer].name + ",";
      handles.push_back(GDALDatasetGetLayerByName(dataset, layers_[request.layer].name.c_str()));
    }
    wanted.pop_back();
    GDALDatasetExecuteSQL(dataset, wanted.c_str(), nullptr, nullptr);
    RawFeature raw;
    Feature& feature = raw.feature;
    OGRLayerH layer = nullptr;
    while (const OgrFeature source{
        GDALDatasetGetNextFeature(dataset, &layer, &raw.done, nullptr, nullptr)}) {
      raw.request = std::ranges::find(handles, layer) - handles.begin();
      if (raw.request == requests.size()) continue;
      start_ogr_feature(source.get(), layers_[requests[raw.request].layer].name, feature);
      if (copy_) feature.id = original_ids_.at(feature.id);
      feature.attributes.push_back({"osm_id", std::to_string(feature.id)});
      const int tags = OGR_F_GetFieldIndex(source.get(), "all_tags");
      add_osm_tags(OGR_F_GetFieldAsString(source.get(), tags), feature.attributes);
      visit(raw);
    }
  }

  TextFile file_;
  std::vector<VectorLayer> layers_;
  bool is_prepared_ = false;
  std::unique_ptr<MemoryFile> copy_;
  /// By their numbers in the copy.
  std::vector<int64_t> original_ids_;
};

}  // namespace

bool is_osm_file(const TextFile& file) {
  const auto has = [&](std::string_view part) {
    return file.head().find(part) != std::string::npos;
  };
  if (file.is_xml()) return has("<osm ") || has("<osm>") || has("<osm\n") || has("<osm\r");
  if (file.is_json())
    return has(R"("elements")") && (has(R"("osm3s")") || has(R"("generator")")) &&
           !has(R"("features")");
  return file.head().starts_with('\0') && has("OSMHeader");
}

std::unique_ptr<FeatureFile> open_osm_file(TextFile file) {
  return std::make_unique<OsmFile>(std::move(file));
}

}  // namespace talus
