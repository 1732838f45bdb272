#pragma once

#include <array>
#include <span>

#include "viewer/draw/frame.h"
#include "viewer/draw/plant_models.h"
#include "viewer/gl/program.h"

namespace talus::viewer {

/// The per-instance inputs of shaders/plant.glsl.
struct PlantInstance {
  glm::vec3 foot;
  float height;
  float turn;
  float rank;
};

/// Points an array's instance inputs at a buffer of PlantInstance.
void read_plant_instances(gl::VertexArray& array, const gl::Buffer& instances);

/// Holds a 3D model of each InstanceShape, and flat pictures of it (impostors) to draw from afar.
class PlantLibrary {
 public:
  PlantLibrary();

  /// Draws instances of the full model. Their feet are relative to `origin`.
  void draw_models(const InstanceKind& kind, std::span<const PlantInstance> instances,
                   const glm::dvec3& origin, const Pass& pass);
  /// Readies the program that draws a strip of four vertices as an instance's portrait.
  const gl::Program& use_impostors(const InstanceKind& kind, const Pass& pass) const;

 private:
  struct Model {
    int first_vertex = 0;
    int quads = 0;
    /// From half way up, to its farthest vertex.
    float radius = 0;
  };

  void upload_models();
  void paint_cards();
  void paint_portraits();
  void draw_model(const Model& model, int instances) const;

  std::array<Model, instance_shapes> models_;
  gl::Buffer vertices_;
  gl::Buffer indices_;
  gl::Buffer instances_;
  gl::VertexArray array_;
  gl::Texture cards_;
  gl::Texture portraits_;
  /// Each for the surface buffer, then for shadow maps.
  std::array<gl::Program, 2> model_programs_;
  std::array<gl::Program, 2> impostor_programs_;
};

}  // namespace talus::viewer
