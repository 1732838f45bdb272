#include "viewer/draw/water_renderer.h"

namespace talus::viewer {

WaterRenderer::WaterRenderer(double level, double wave_height)
    : source_({.level = level, .wave_height = wave_height, .spacing = 1, .reach = 400000}),
      batch_(selector_.options().patch_quads),
      plain_program_("water.glsl"),
      shadowed_program_("water.glsl", "#define SHADOWS") {}

void WaterRenderer::update(const Selection& selection) {
  // Its shading is all in the pixels, so the coarsest selection that cannot crack will do.
  View view = selection.camera;
  view.lod_factor = 1;
  seams_ = selection.settings.seams;
  lod_eye_ = view.eye;
  source_.follow(view.eye);
  selector_.set_transition(seams_ == Seams::morph ? Transition::morph : Transition::stitch);
  selector_.select(source_, view);
}

void WaterRenderer::draw(const Pass& pass, bool shadows) {
  const gl::Switch blend(GL_BLEND, true);
  const gl::Program& program = shadows ? shadowed_program_ : plain_program_;
  program.use();
  program.set("wave_height", static_cast<float>(source_.options().wave_height));
  for (const Patch& patch : selector_.patches()) batch_.add(selector_, patch, seams_);
  batch_.draw(program, selector_.grid(), source_.options().level, lod_eye_, pass);
}

}  // namespace talus::viewer
