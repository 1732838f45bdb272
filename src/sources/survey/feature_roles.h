#pragma once

#include <ogr_api.h>

#include <optional>
#include <vector>

#include "geometry/survey/survey_surface.h"

/// What a vector file's lines and polygons stand for, where its layers' names do not say.
namespace talus {

/// One layer may hold a whole survey, with a field that tells its lines apart.
class FeatureRoles {
 public:
  explicit FeatureRoles(OGRLayerH layer);

  [[nodiscard]] std::optional<LineRole> of(OGRFeatureH feature) const;

 private:
  struct Field {
    int index = 0;
    /// Whether it has a drawing's layers, which are named at length.
    bool has_layers = false;
  };

  std::vector<Field> fields_;
};

/// Whether the layer starts with level polygons that lie one inside another, as closed contours do.
/// It leaves the layer at its start.
[[nodiscard]] bool has_contour_rings(OGRLayerH layer);

}  // namespace talus
