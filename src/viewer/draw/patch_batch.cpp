#include "viewer/draw/patch_batch.h"

#include <glm/common.hpp>

#include "talus/runtime/stitching.h"

namespace talus::viewer {

PatchBatch::PatchBatch(int patch_quads) : patch_quads_(patch_quads) {
  std::vector<uint16_t> all;
  for (const int across : {0, int{west_edge}, int{east_edge}}) {
    for (const int along : {0, int{south_edge}, int{north_edge}}) {
      const std::vector<uint16_t> pattern = patch_indices(patch_quads, across | along);
      stitches_.at(across | along) = {all.size(), static_cast<int>(pattern.size())};
      all.insert(all.end(), pattern.begin(), pattern.end());
    }
  }
  indices_.assign(all);
  array_.read_indices(indices_);
  constexpr auto whole = gl::Attribute::Read::as_integer;
  array_.read_instances(instances_, sizeof(Instance),
                        {{0, 4, offsetof(Instance, patch), GL_INT, whole},
                         {1, 4, offsetof(Instance, texels), GL_INT, whole},
                         {2, 2, offsetof(Instance, band)}});
}

void PatchBatch::add(const PatchSelector& selection, const Patch& patch, Seams seams,
                     const glm::ivec4& texels) {
  const MorphBand band = selection.band(patch.lod);
  const int morphed_edges = seams == Seams::morph ? patch.coarser_edges : 0;
  stitches_.at(seams == Seams::stitch ? patch.coarser_edges : 0)
      .instances.push_back({{patch.first, patch.lod, morphed_edges},
                            texels,
                            {band.scale > 0 ? band.start : 0, band.scale}});
}

void PatchBatch::draw(const gl::Program& program, const PatchGrid& grid, double base,
                      const glm::dvec3& lod_eye, const Pass& pass) {
  const glm::dvec2 near_sample =
      glm::clamp(glm::round((glm::dvec2(pass.eye) - grid.origin) / grid.spacing), glm::dvec2(0),
                 glm::dvec2(grid.quads));
  program.set("patch_quads", patch_quads_);
  program.set("grid_quads", grid.quads);
  program.set("spacing", glm::vec2(grid.spacing));
  program.set("near_sample", glm::ivec2(near_sample));
  program.set("near_position", pass.position_of({grid.origin + near_sample * grid.spacing, base}));
  program.set("lod_eye", pass.position_of(lod_eye));
  array_.bind();
  for (Stitch& stitch : stitches_) {
    if (stitch.instances.empty()) continue;
    instances_.assign(stitch.instances, GL_STREAM_DRAW);
    glDrawElementsInstanced(GL_TRIANGLES, stitch.indices, GL_UNSIGNED_SHORT,
                            gl::buffer_offset(stitch.first_index * sizeof(uint16_t)),
                            static_cast<GLsizei>(stitch.instances.size()));
    pass.stats.add_draw(stitch.indices / 3 * std::ssize(stitch.instances));
    stitch.instances.clear();
  }
}

}  // namespace talus::viewer
