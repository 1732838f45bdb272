#include "viewer/draw/plant_library.h"

#include <algorithm>
#include <glm/ext/matrix_transform.hpp>
#include <glm/trigonometric.hpp>

namespace talus::viewer {
namespace {

constexpr int portraits_per_shape = 3;
constexpr float degrees_between_portraits = 35;

}  // namespace

void read_plant_instances(gl::VertexArray& array, const gl::Buffer& instances) {
  array.read_instances(
      instances, sizeof(PlantInstance),
      {{0, 4, offsetof(PlantInstance, foot)}, {1, 2, offsetof(PlantInstance, turn)}});
}

PlantLibrary::PlantLibrary()
    : cards_({.size = {128, 128}, .layers = plant_parts, .mipmaps = true}),
      portraits_(
          {.size = {128, 128}, .layers = instance_shapes * portraits_per_shape, .mipmaps = true}),
      model_programs_{gl::Program("plant.glsl"), gl::Program("plant.glsl", "#define DEPTH_ONLY")},
      impostor_programs_{gl::Program("plant.glsl", "#define IMPOSTOR"),
                         gl::Program("plant.glsl", "#define IMPOSTOR\n#define DEPTH_ONLY")} {
  upload_models();
  paint_cards();
  paint_portraits();
  read_plant_instances(array_, instances_);
}

void PlantLibrary::upload_models() {
  std::vector<PlantVertex> all;
  for (int shape = 0; shape < instance_shapes; ++shape) {
    const std::vector<PlantVertex> vertices = make_plant_model(static_cast<InstanceShape>(shape));
    Model& model = models_.at(shape);
    model = {static_cast<int>(all.size()), static_cast<int>(vertices.size() / 4)};
    for (const PlantVertex& vertex : vertices) {
      model.radius = std::max(model.radius, glm::distance(vertex.position, glm::vec3(0, 0, 0.5)));
    }
    all.insert(all.end(), vertices.begin(), vertices.end());
  }
  std::vector<uint16_t> indices;
  for (int quad = 0; quad < std::ranges::max(models_, {}, &Model::quads).quads; ++quad) {
    for (const int corner : {0, 1, 2, 0, 2, 3}) indices.push_back(4 * quad + corner);
  }
  vertices_.assign(all);
  indices_.assign(indices);
  array_.read_indices(indices_);
  array_.read_vertices(vertices_, sizeof(PlantVertex),
                       {{2, 3, offsetof(PlantVertex, position)},
                        {3, 4, offsetof(PlantVertex, normal_shade)},
                        {4, 3, offsetof(PlantVertex, uv_part)}});
}

void PlantLibrary::paint_cards() {
  const gl::Program program("make_foliage.glsl");
  gl::Framebuffer target;
  for (int part = 0; part < plant_parts; ++part) {
    target.draw_to({&cards_}, nullptr, part);
    program.set("part", part);
    program.fill_viewport();
  }
  cards_.make_mipmaps();
}

void PlantLibrary::paint_portraits() {
  const gl::Program program("plant.glsl", "#define PORTRAIT");
  const gl::Texture depth({.format = GL_DEPTH_COMPONENT16, .size = portraits_.shape().size});
  gl::Framebuffer target;
  program.use();
  cards_.bind(unit::colours);
  for (int layer = 0; layer < portraits_.shape().layers; ++layer) {
    const Model& model = models_.at(layer / portraits_per_shape);
    const float above = degrees_between_portraits * static_cast<float>(layer % portraits_per_shape);
    glm::mat4 view = glm::scale(glm::mat4(1), glm::vec3(1 / model.radius));
    view = glm::rotate(view, glm::radians(above - 90), glm::vec3(1, 0, 0));
    program.set("portrait_from_model", glm::translate(view, glm::vec3(0, 0, -0.5)));
    target.draw_to({&portraits_}, &depth, layer);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_model(model, 1);
  }
  portraits_.make_mipmaps();
}

void PlantLibrary::draw_model(const Model& model, int instances) const {
  array_.bind();
  glDrawElementsInstancedBaseVertex(GL_TRIANGLES, 6 * model.quads, GL_UNSIGNED_SHORT, nullptr,
                                    instances, model.first_vertex);
}

void PlantLibrary::draw_models(const InstanceKind& kind, std::span<const PlantInstance> instances,
                               const glm::dvec3& origin, const Pass& pass) {
  if (instances.empty()) return;
  const Model& model = models_.at(static_cast<size_t>(kind.shape));
  const gl::Program& program = model_programs_.at(pass.depth_only() ? 1 : 0);
  program.use();
  program.set("colour", glm::vec3(kind.colour));
  program.set("origin", pass.position_of(origin));
  cards_.bind(unit::colours);
  instances_.assign(instances, GL_STREAM_DRAW);
  draw_model(model, static_cast<int>(instances.size()));
  pass.stats.add_draw(std::ssize(instances) * model.quads * 2);
}

const gl::Program& PlantLibrary::use_impostors(const InstanceKind& kind, const Pass& pass) const {
  const int shape = static_cast<int>(kind.shape);
  const gl::Program& program = impostor_programs_.at(pass.depth_only() ? 1 : 0);
  program.use();
  program.set("colour", glm::vec3(kind.colour));
  program.set("viewer", glm::vec4(pass.sun, pass.depth_only() ? 1 : 0));
  program.set("first_portrait", shape * portraits_per_shape);
  program.set("radius", models_.at(shape).radius);
  portraits_.bind(unit::normals);
  return program;
}

}  // namespace talus::viewer
