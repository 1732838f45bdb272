#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <limits>

#include "studio.h"
#include "talus/runtime/stitching.h"
#include "viewer/draw/heightfield_renderer.h"

namespace talus::testing {
namespace {

using viewer::HeightfieldRenderer;

/// Every triangle's corners as the heightfield's own vertex shader places them, from the eye.
std::vector<glm::vec3> captured_corners(HeightfieldRenderer& ground, const viewer::Pass& pass,
                                        size_t count) {
  const viewer::gl::Program program("heightfield.glsl", "#define DEPTH_ONLY");
  const char* captured = "position";
  glTransformFeedbackVaryings(program.id(), 1, &captured, GL_INTERLEAVED_ATTRIBS);
  glLinkProgram(program.id());
  std::vector<glm::vec3> corners(count, glm::vec3(std::numeric_limits<float>::infinity()));
  viewer::gl::Buffer buffer;
  buffer.assign(corners);
  const viewer::gl::Switch no_pixels(GL_RASTERIZER_DISCARD, true);
  const viewer::gl::Texture pixel({.size = {1, 1}});
  viewer::gl::Framebuffer target;
  target.draw_to({&pixel});
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer.id());
  program.use();
  glBeginTransformFeedback(GL_TRIANGLES);
  ground.draw_patches(program, pass);
  glEndTransformFeedback();
  glGetNamedBufferSubData(buffer.id(), 0, static_cast<GLsizeiptr>(count * sizeof(glm::vec3)),
                          corners.data());
  viewer::gl::check_errors();
  return corners;
}

TEST(Morph, GpuPositionsMatchTheCpus) {
  const Placement placement{{512345.678, 5234567.891, 300}, {2.5, 2, 1.5}};
  const viewer::gl::HeadlessContext context;
  const viewer::Scene scene({rough_hills(420).placed(placement)});
  const ViewerOptions options;
  Summary summary;
  const viewer::Loading loading = viewer::Loading::blocking;
  const viewer::TerrainSetup setup{scene,   scene.terrains()[0],          options, 64 << 20,
                                   loading, viewer::loaders_for(loading), summary};
  HeightfieldRenderer ground(setup);

  const View view{.eye = placement.to_world({30.3, 41.7, 55}), .lod_factor = 1};
  HeightStream stream(setup.terrain, setup.stream_options(setup.budget));
  viewer::FrameStats stats;
  do {
    stats = {};
    ground.update({view, view, options.draw, stats});
  } while (!stream.update(view).settled || !stats.settled);

  const PatchSelector& selection = stream.selection();
  const int side = selection.options().patch_quads + 1;
  const std::vector<uint16_t> indices = patch_indices(side - 1);
  const std::vector<glm::vec3> corners =
      captured_corners(ground, {.view = view, .eye = view.eye, .stats = stats},
                       selection.patches().size() * indices.size());

  int part_way = 0;
  double worst = 0;
  auto corner = corners.begin();
  for (const Patch& patch : selection.patches()) {
    std::vector<glm::dvec3> expected;
    for (int i = 0; i < side * side; ++i) {
      expected.push_back(stream.vertex(patch, {i % side, i / side}));
      const double column = placement.to_own(expected.back()).x;
      part_way += std::abs(column - std::round(column)) > 0.1 ? 1 : 0;
    }
    for (const uint16_t index : indices) {
      const double gap = glm::distance(view.eye + glm::dvec3(*corner++), expected[index]);
      ASSERT_FALSE(std::isnan(gap));
      worst = std::max(worst, gap);
    }
  }
  EXPECT_GT(part_way, 1000) << "the camera must catch vertices in mid-morph";
  EXPECT_LT(worst, 1e-3);
}

}  // namespace
}  // namespace talus::testing
