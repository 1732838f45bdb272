#pragma once

#include "talus/runtime/patch_sources.h"
#include "viewer/draw/patch_batch.h"

namespace talus::viewer {

/// Endless water, chosen by the same selector and drawn with the same patch as a heightfield.
class WaterRenderer {
 public:
  WaterRenderer(double level, double wave_height);

  void update(const Selection& selection);
  /// Blends over the lit picture. A copy of that, the depth buffer and the shadow maps must be
  /// bound.
  void draw(const Pass& pass, bool shadows);

 private:
  WaterSource source_;
  PatchSelector selector_;
  PatchBatch batch_;
  gl::Program plain_program_;
  gl::Program shadowed_program_;
  Seams seams_ = Seams::morph;
  glm::dvec3 lod_eye_{0};
};

}  // namespace talus::viewer
