#include "viewer/draw/stencil_volumes.h"

#include <array>

namespace talus::viewer {
namespace {

constexpr std::array<uint32_t, 12> polygon_palette{0xd9822b, 0x3d7fc4, 0xc9403a, 0xdcc53e,
                                                   0x8e5bb5, 0x35b0a5, 0xe07bb0, 0x7fc13f,
                                                   0x8a5a3b, 0x9cc4e8, 0x3a3f9e, 0xeadfc0};
constexpr float polygon_opacity = 0.6F;

glm::vec4 palette_paint(size_t colour) {
  const uint32_t rgb = polygon_palette.at(colour);
  return {glm::vec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) * (0.8F / 255), polygon_opacity};
}

}  // namespace

StencilVolumes::StencilVolumes(const ShadowVolumes& volumes, std::span<const size_t> colours)
    : centre_(volumes.centre),
      bytes_(std::span(volumes.positions).size_bytes() + std::span(volumes.indices).size_bytes()) {
  std::vector<uint32_t> by_colour;
  for (size_t colour = 0; colour < polygon_palette.size(); ++colour) {
    for (size_t i = 0; i < volumes.shapes.size(); ++i) {
      if (colours[i] % polygon_palette.size() != colour) continue;
      const auto first = volumes.indices.begin() + volumes.shapes[i].first_index;
      by_colour.insert(by_colour.end(), first, first + volumes.shapes[i].index_count);
    }
    ends_.push_back(by_colour.size());
  }
  vertices_.assign(volumes.positions);
  indices_.assign(by_colour);
  array_.read_indices(indices_);
  array_.read_vertices(vertices_, sizeof(glm::vec3), {{0, 3}});
}

void StencilVolumes::draw(const gl::Program& program, const Pass& pass) const {
  const gl::Switch stencil(GL_STENCIL_TEST, true);
  const gl::Switch never_clipped(GL_DEPTH_CLAMP, true);
  const gl::Switch blend(GL_BLEND, true);
  glDepthMask(GL_FALSE);
  write_surface_buffer(false, false);
  program.use();
  program.set("origin", pass.position_of(centre_));
  array_.bind();

  for (size_t colour = 0, first = 0; colour < ends_.size(); first = ends_[colour++]) {
    const auto count = static_cast<GLsizei>(ends_[colour] - first);
    if (count == 0) continue;
    const auto draw_faces = [&] {
      glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_INT,
                     gl::buffer_offset(first * sizeof(uint32_t)));
      pass.stats.add_draw(count / 3);
    };
    glStencilFunc(GL_ALWAYS, 0, 0xff);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_INCR_WRAP, GL_KEEP);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_DECR_WRAP, GL_KEEP);
    draw_faces();

    // The same faces cover every marked pixel. The first to reach one paints it and clears it.
    const gl::Switch anywhere(GL_DEPTH_TEST, false);
    glStencilFunc(GL_NOTEQUAL, 0, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_ZERO);
    write_surface_buffer(true, false);
    program.set("paint", palette_paint(colour));
    draw_faces();
    write_surface_buffer(false, false);
  }
  write_surface_buffer(true, true);
  glDepthMask(GL_TRUE);
}

}  // namespace talus::viewer
