#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <utility>

#include "core/credentials.h"
#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/files/side_files.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "vectors/feature_file.h"
#include "vectors/ogr_input.h"
#include "vectors/osm/osm_file.h"

namespace talus {
namespace {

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
  OgrFile(const TextFile& file, const std::string& encoding)
      : path_(file.path()), name_(file.name()), input_(file, encoding) {
    const GdalSession session;
    for (int i = 0; i < GDALDatasetGetLayerCount(input_.dataset()); ++i) {
      OGRLayerH layer = GDALDatasetGetLayer(input_.dataset(), i);
      if (OGR_L_GetGeomType(layer) == wkbNone) continue;
      layers_.push_back(describe(layer));
      numbers_.push_back(i);
    }
    if (layers_.empty()) fail("{}: has no layer with geometry.", name_);
  }

  [[nodiscard]] const std::vector<VectorLayer>& layers() const override { return layers_; }

  void read(std::span<const LayerRequest> requests,
            const std::function<void(RawFeature&)>& visit) override {
    const GdalSession session;
    OgrSettings settings;
    settings.set_for_reading();
    for (size_t i = 0; i < requests.size(); ++i) read_layer(requests, i, visit);
    if (session.failed()) fail_unreadable(path_, name_, "vector data", session.error());
  }

 private:
  [[nodiscard]] VectorLayer describe(OGRLayerH layer) const {
    // A layer from a URL may be named after all of it.
    VectorLayer described{without_credentials(input_.name_of(layer)), ogr_layer_crs(layer)};
    if (described.crs.empty() && input_.driver() == "ESRI Shapefile") {
      Summary asked_for_later;
      described.crs = prj_beside(path_, asked_for_later).value_or(PrjFile()).crs;
    }
    described.crs_may_be_unmeant = input_.driver().starts_with("GeoJSON") &&
                                   !described.crs.empty() && describe_crs(described.crs).geographic;
    LayerText text = input_.text_of(layer);
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
      described.fields.push_back({text.field_name(field), ogr_field_type(field)});
    }
    return described;
  }

  [[nodiscard]] OGRLayerH handle(const LayerRequest& request) const {
    return GDALDatasetGetLayer(input_.dataset(), numbers_[request.layer]);
  }

  static void add_attributes(OGRFeatureH source, const VectorLayer& layer, LayerText& text,
                             RawFeature& raw) {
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
          attribute.value = text.value(ogr_field_text(source, i), OGR_F_GetFieldDefnRef(source, i));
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
    LayerText text = input_.text_of(layer);
    double count = 0;
    while (const OgrFeature source{OGR_L_GetNextFeature(layer)}) {
      start_ogr_feature(source.get(), layers_[request.layer].name, raw.feature);
      add_attributes(source.get(), layers_[request.layer], text, raw);
      const double share = total > 0 ? std::min(++count / total, 1.0) : 0;
      raw.done = (static_cast<double>(index) + share) / static_cast<double>(requests.size());
      visit(raw);
    }
  }

  std::string path_;
  std::string name_;
  OgrInput input_;
  std::vector<VectorLayer> layers_;
  std::vector<int> numbers_;
};

/// The KML in a KMZ file, if that has one only.
std::optional<std::string> document_in_kmz(const std::string& path) {
  if (!lower_case(path).ends_with(".kmz")) return std::nullopt;
  const GdalSession quiet;
  const std::string folder = "/vsizip/{" + path + "}/";
  const CPLStringList names(VSIReadDirRecursive(folder.c_str()));
  std::vector<std::string> documents;
  for (int i = 0; i < names.size(); ++i) {
    if (lower_case(names[i]).ends_with(".kml")) documents.push_back(folder + names[i]);
  }
  return documents.size() == 1 ? std::optional(documents[0]) : std::nullopt;
}

}  // namespace

std::unique_ptr<FeatureFile> open_ogr_file(const std::string& path, const std::string& name,
                                           const std::string& encoding) {
  if (const std::optional<std::string> document = document_in_kmz(path)) {
    const TextFile kml(*document, name, encoding);
    if (kml.is_xml() && needs_converted_copy(kml)) return std::make_unique<OgrFile>(kml, encoding);
  }
  TextFile file(path, name, encoding);
  if (is_osm_file(file)) return open_osm_file(std::move(file));
  return std::make_unique<OgrFile>(file, encoding);
}

}  // namespace talus
