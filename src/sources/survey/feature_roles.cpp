#include "sources/survey/feature_roles.h"

#include <algorithm>

#include "core/text.h"
#include "inputs/gdal/ogr_handles.h"
#include "inputs/text/word_lists.h"
#include "sources/survey/survey_names.h"

namespace talus {
namespace {

/// "Outer boundary" does, but "Boundary Creek" and a golf course's "Hole 7" do not.
bool says_only_a_role(std::string_view value) {
  std::vector<std::string> words = words_in_name(value);
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(word, "outer inner interior hide site survey hard soft major minor line");
  });
  return words.size() == 1 && value.find_first_of("0123456789") == std::string_view::npos;
}

/// Returns false for anything but level polygons without holes.
bool add_level_rings(OGRGeometryH geometry, std::vector<OGREnvelope3D>& rings) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
  const int parts = OGR_G_GetGeometryCount(geometry);
  if (type == wkbMultiPolygon) {
    for (int i = 0; i < parts; ++i) {
      if (!add_level_rings(OGR_G_GetGeometryRef(geometry, i), rings)) return false;
    }
    return true;
  }
  if (type != wkbPolygon || parts != 1 || OGR_G_Is3D(geometry) == 0) return false;
  OGR_G_GetEnvelope3D(geometry, &rings.emplace_back());
  // The boxes of a mesh's triangles lie in each other although the triangles do not.
  return rings.back().MinZ == rings.back().MaxZ &&
         OGR_G_GetPointCount(OGR_G_GetGeometryRef(geometry, 0)) > 4;
}

bool is_ring_within(const OGREnvelope3D& inner, const OGREnvelope3D& outer) {
  return inner.MinZ != outer.MinZ && inner.MinX > outer.MinX && inner.MaxX < outer.MaxX &&
         inner.MinY > outer.MinY && inner.MaxY < outer.MaxY;
}

}  // namespace

FeatureRoles::FeatureRoles(OGRLayerH layer) {
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
    OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
    const std::string name = lower_case(OGR_Fld_GetNameRef(field));
    if (OGR_Fld_GetType(field) == OFTString &&
        is_one_of(name, "type kind role layer class feature code name"))
      fields_.push_back({i, name == "layer"});
  }
}

std::optional<LineRole> FeatureRoles::of(OGRFeatureH feature) const {
  if (OGR_G_GetDimension(OGR_F_GetGeometryRef(feature)) == 0) return std::nullopt;
  for (const Field& field : fields_) {
    const std::string_view value = OGR_F_GetFieldAsString(feature, field.index);
    if (!field.has_layers && !says_only_a_role(value)) continue;
    if (const std::optional<LineRole> role = role_in_name(value, true)) return role;
  }
  return std::nullopt;
}

bool has_contour_rings(OGRLayerH layer) {
  constexpr size_t sampled = 2000;
  std::vector<OGREnvelope3D> rings;
  bool are_level = true;
  for (size_t i = 0; i < sampled && are_level; ++i) {
    const OgrFeature feature{OGR_L_GetNextFeature(layer)};
    if (!feature) break;
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
    if (geometry != nullptr && OGR_G_GetDimension(geometry) == 2)
      are_level = add_level_rings(geometry, rings);
  }
  OGR_L_ResetReading(layer);
  rings.resize(std::min(rings.size(), sampled));
  // Pads may stand on one platform, but contours lie three deep.
  const auto lies_between = [&](const OGREnvelope3D& ring) {
    return std::ranges::any_of(rings, [&](auto& other) { return is_ring_within(ring, other); }) &&
           std::ranges::any_of(rings, [&](auto& other) { return is_ring_within(other, ring); });
  };
  return are_level && 5 * std::ranges::count_if(rings, lies_between) > std::ssize(rings);
}

}  // namespace talus
