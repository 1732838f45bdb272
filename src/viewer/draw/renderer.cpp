#include "viewer/draw/renderer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/exponential.hpp>
#include <glm/trigonometric.hpp>
#include <thread>

#include "viewer/draw/heightfield_renderer.h"
#include "viewer/draw/imagery_renderer.h"
#include "viewer/draw/material_textures.h"
#include "viewer/draw/mesh_renderer.h"
#include "viewer/draw/polygon_renderer.h"
#include "viewer/draw/road_renderer.h"
#include "viewer/draw/vegetation_renderer.h"
#include "viewer/draw/water_renderer.h"
#include "viewer/draw/world_renderer.h"
#include "viewer/gl/context.h"

namespace talus::viewer {
namespace {

constexpr double near_plane = 0.05;

/// The state that every pass expects, and leaves as it found it.
void set_standing_state() {
  glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_GEQUAL);
  glClearDepth(0);
  glClearColor(0, 0, 0, 0);
  // What is blended over the surface buffer is neither water nor foliage.
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE_MINUS_SRC_ALPHA);
  glPolygonOffset(1, 4);
}

/// Reversed depth, with no far plane. `axes` are right, forward and up; `slopes` are the tangents
/// of half the fields of view.
glm::dmat4 perspective_matrix(const glm::dmat3& axes, glm::dvec2 slopes) {
  return glm::transpose(glm::dmat4({axes[0] / slopes.x, 0}, {axes[2] / slopes.y, 0},
                                   {0, 0, 0, near_plane}, {axes[1], 0}));
}

/// A low sun shines through more air, which takes its blue first. `height` is its elevation's sine.
glm::dvec3 sun_light(double height) {
  const double air = 1 / (std::max(height, 0.0) + 0.06);
  return 3.5 * glm::exp(-air * glm::dvec3(0.04, 0.065, 0.135)) *
         glm::smoothstep(-0.03, 0.03, height);
}

}  // namespace

Renderer::Renderer(const Scene& scene, const ViewerOptions& options, Loading loading,
                   Summary& summary)
    : scene_(scene),
      plain_lighting_("lighting.glsl"),
      shadowed_lighting_("lighting.glsl", "#define SHADOWS") {
  set_standing_state();
  noise_ = make_noise_map();
  scene.report_doubts(summary);

  const LoaderOptions loaders = loaders_for(loading);
  uint64_t budget = options.cache_bytes;
  polygons_ = PolygonRenderer::open(scene, options, budget / 4, loaders, summary);
  if (polygons_) budget -= budget / 4;
  const std::vector<GroundPicture> pictures = open_ground_pictures(scene, options.imagery, summary);
  for (const GroundPicture& picture : pictures) {
    imagery_.push_back(std::make_unique<ImageryRenderer>(
        scene, picture, budget / 3 / pictures.size(), loaders, summary));
  }
  if (!imagery_.empty()) budget -= budget / 3;
  for (const Terrain& terrain : scene.terrains()) {
    add_terrain(
        {scene, terrain, options, budget / scene.terrains().size(), loading, loaders, summary});
  }
  if (!options.roads.empty()) roads_ = std::make_unique<RoadRenderer>(scene, options.roads);
  if (options.water_level && scene.on_globe()) {
    summary.warn("--water-level is left out: it is a plane, and this terrain is on the globe");
  } else if (options.water_level) {
    water_ = std::make_unique<WaterRenderer>(*options.water_level, options.wave_height);
  }
}

Renderer::~Renderer() = default;

void Renderer::add_terrain(const TerrainSetup& setup) {
  TerrainSetup share = setup;
  const auto& store = setup.terrain.store();
  uint64_t left = setup.budget;
  share.budget = setup.budget / 4;
  if (std::optional<Instances> instances = Instances::open(setup.terrain.placed({}))) {
    vegetation_.push_back(std::make_unique<VegetationRenderer>(share, std::move(*instances)));
    left -= share.budget;
  }
  if (std::optional<World> world = World::open(store); world && !world->materials().empty()) {
    worlds_.push_back(std::make_unique<WorldRenderer>(share, std::move(*world)));
    left -= share.budget;
  }
  share.budget = left;
  if (setup.terrain.surface() == Layer::height) {
    grounds_.push_back(std::make_unique<HeightfieldRenderer>(share));
  } else {
    grounds_.push_back(std::make_unique<MeshRenderer>(share));
  }
}

bool Renderer::casts_shadows() const {
  const Show show = shot_.settings.show;
  return shot_.settings.shadows.value_or(true) && (show == Show::lit || show == Show::levels);
}

bool Renderer::shows_imagery() const {
  return !imagery_.empty() && shot_.settings.imagery && shot_.settings.show != Show::levels;
}

bool Renderer::has_water() const {
  return water_ || std::ranges::any_of(worlds_, &WorldRenderer::has_water);
}

std::optional<double> Renderer::drawn_height(glm::dvec2 point) const {
  std::optional<double> highest;
  for (const auto& ground : grounds_) highest = std::max(highest, ground->drawn_height(point));
  return highest;
}

void Renderer::update(const Shot& shot) {
  shot_ = shot;
  stats_ = {};
  const DrawSettings& settings = shot_.settings;
  const glm::dmat3 axes = scene_.axes_of(shot.camera);
  const glm::dmat3 horizon = scene_.axes_at(shot.camera.eye);
  const glm::dvec2 sun = glm::radians(settings.sun.value_or(glm::dvec2(180, 45)));
  sun_ = horizon * direction_of(sun.x, sun.y);
  camera_view_ =
      View::perspective(shot.camera.eye, axes[1], axes[2], glm::radians(settings.fov), shot.size);
  if (!shot.cull) camera_view_.planes = {};
  camera_view_.lod_factor = settings.lod_factor;
  camera_view_.pixel_error = DrawSettings{}.lod_factor / settings.lod_factor;

  View view = shot.frozen.value_or(camera_view_);
  view.lod_factor = camera_view_.lod_factor;
  view.pixel_error = camera_view_.pixel_error;
  if (casts_shadows() && !shot.frozen) {
    const double longest_shadow = scene_.bounds().size().z / std::max(std::sin(sun.y), 0.2);
    view = with_shadow_casters(view, sun_, std::min(longest_shadow + 60, 8000.0));
  }

  const Selection selection{view, camera_view_, settings, stats_};
  for (const auto& ground : grounds_) ground->update(selection);
  for (const auto& world : worlds_) world->update(selection);
  for (const auto& plants : vegetation_) {
    if (settings.vegetation) plants->update(selection);
  }
  for (const auto& imagery : imagery_) {
    if (shows_imagery()) imagery->update(selection);
  }
  if (polygons_ && settings.polygons) polygons_->update(selection);
  if (water_ && settings.water) water_->update(selection);
}

void Renderer::settle(const Shot& shot) {
  for (update(shot); !stats_.settled; update(shot)) {
    if (scene_.may_wait_for_tiles()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Renderer::describe_frame() {
  constexpr double noise_period = 16384;
  constexpr double earth_radius = 6371000;
  const DrawSettings& settings = shot_.settings;
  const glm::dvec3 eye = shot_.camera.eye;
  const glm::dmat3 axes = scene_.axes_of(shot_.camera);
  const glm::dmat3 ground_from_world = glm::transpose(scene_.axes_at(scene_.anchor()));
  const glm::dvec2 slopes = glm::dvec2(shot_.size) / (2 * camera_view_.focal_pixels);
  const double floor = scene_.on_globe() ? 0 : scene_.bounds().low.z;
  const double sun_height = glm::dot(sun_, scene_.axes_at(eye)[2]);
  frame_ = {
      .clip_from_position = perspective_matrix(axes, slopes),
      .ground_from_world = glm::dmat4(ground_from_world),
      .ray_forward = axes[1],
      .near_plane = static_cast<float>(near_plane),
      .ray_right = axes[0] * slopes.x,
      .pixel_angle = static_cast<float>(1 / (camera_view_.focal_pixels * shot_.supersample)),
      .ray_up = axes[2] * slopes.y,
      .seconds = static_cast<float>(shot_.seconds),
      .up = scene_.axes_at(eye)[2],
      .eye_height = static_cast<float>(scene_.to_place(eye).z - floor),
      .sun = sun_,
      .haze = static_cast<float>(3 / settings.visibility.value_or(1e5)),
      .sun_light = sun_light(sun_height),
      .daylight = static_cast<float>(0.02 + 0.98 * glm::smoothstep(-0.15, 0.25, sun_height)),
      .eye_on_ground = glm::mod(ground_from_world * (eye - scene_.anchor()), noise_period),
      .curvature = scene_.on_globe() ? static_cast<float>(1 / earth_radius) : 0,
      .show = static_cast<int>(settings.show),
      // The bumps of the textures under a photo would not match it.
      .detail = shows_imagery() ? 0 : static_cast<float>(settings.detail),
  };
}

void Renderer::upload_frame() {
  frame_buffer_.assign_bytes(&frame_, sizeof frame_, GL_STREAM_DRAW);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, frame_buffer_.id());
}

void Renderer::make_targets() {
  const glm::ivec2 size = shot_.size * shot_.supersample;
  if (picture_.id() == 0 || picture_.shape().size != size) {
    albedo_ = gl::Texture({.size = size, .filter = GL_NEAREST});
    normals_ = gl::Texture({.format = GL_RGB10_A2, .size = size, .filter = GL_NEAREST});
    depth_ = gl::Texture({.format = GL_DEPTH32F_STENCIL8, .size = size, .filter = GL_NEAREST});
    picture_ = gl::Texture({.size = size});
    if (has_water()) dry_picture_ = gl::Texture({.size = size});
  }
  const int side = std::clamp<int>(static_cast<int>(std::bit_ceil<unsigned>(size.x)), 256, 4096);
  if (casts_shadows() && shadow_maps_.shape().size.x != side) {
    shadow_maps_ = gl::Texture(
        {.format = GL_DEPTH_COMPONENT16, .size = {side, side}, .layers = shadow_cascades});
    glTextureParameteri(shadow_maps_.id(), GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTextureParameteri(shadow_maps_.id(), GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
  }
}

void Renderer::draw_shadow_maps() {
  const glm::dvec3 eye = shot_.camera.eye;
  const glm::dvec3 place = scene_.to_place(eye);
  const int side = shadow_maps_.shape().size.x;
  const auto cascades = fit_cascades(
      scene_, {.eye = eye,
               .forward = frame_.ray_forward,
               .half_angle = std::atan(glm::length(frame_.ray_right + frame_.ray_up)),
               .sun = sun_,
               .clearance = place.z - drawn_height(place).value_or(scene_.bounds().high.z),
               .side = side});

  const gl::Switch keep_far_casters(GL_DEPTH_CLAMP, true);
  const glm::mat4 camera = frame_.clip_from_position;
  for (int i = 0; i < shadow_cascades; ++i) {
    const Cascade& cascade = cascades.at(i);
    frame_.clip_from_position = frame_.shadow_from_position.at(i) = cascade.clip_from_position;
    frame_.shadow_reach[i] = static_cast<float>(cascade.reach);
    frame_.shadow_texel[i] = static_cast<float>(cascade.texel);
    upload_frame();
    shadow_target_.draw_to({}, &shadow_maps_, i);
    glClear(GL_DEPTH_BUFFER_BIT);
    const Pass pass{View::from_matrix(eye, cascade.clip_from_position, side), eye, cascade.texel,
                    sun_, stats_};
    for (const auto& ground : grounds_) ground->draw(pass);
    for (const auto& world : worlds_) world->draw(pass);
    for (const auto& plants : vegetation_) {
      if (shot_.settings.vegetation) plants->draw(pass);
    }
  }
  frame_.clip_from_position = camera;
}

template <class Draw>
void Renderer::draw_with_wireframe(Pass pass, const Draw& draw) {
  draw(pass);
  if (!shot_.settings.wireframe) return;
  const gl::Switch in_front(GL_POLYGON_OFFSET_LINE, true);
  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
  frame_.wireframe = 1;
  pass.wireframe = true;
  upload_frame();
  draw(pass);
  glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  frame_.wireframe = 0;
  upload_frame();
}

void Renderer::draw_surfaces(const Pass& pass) {
  surface_target_.draw_to({&albedo_, &normals_}, &depth_);
  // Colours are only read where something has left its depth.
  glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  depth_.bind(unit::depth_buffer);
  draw_with_wireframe(pass, [&](const Pass& each) {
    for (const auto& ground : grounds_) ground->draw(each);
    for (const auto& imagery : imagery_) {
      if (shows_imagery() && !each.wireframe) imagery->draw(each);
    }
  });
  // Polygons colour whatever is in the depth buffer, so plants are drawn after them.
  if (polygons_ && shot_.settings.polygons) polygons_->draw(pass);
  if (roads_ && shot_.settings.roads) roads_->draw(pass);
  if (!worlds_.empty()) {
    draw_with_wireframe(pass, [&](const Pass& each) {
      for (const auto& world : worlds_) world->draw(each);
    });
  }
  for (const auto& plants : vegetation_) {
    if (shot_.settings.vegetation) plants->draw(pass);
  }
}

void Renderer::draw_light_and_water(const Pass& pass) {
  picture_target_.draw_to({&picture_});
  albedo_.bind(unit::albedo_buffer);
  normals_.bind(unit::normal_buffer);
  shadow_maps_.bind(unit::shadows);
  (casts_shadows() ? shadowed_lighting_ : plain_lighting_).fill_viewport();
  stats_.add_draw(1);

  const Show show = shot_.settings.show;
  if (has_water() && shot_.settings.water && show != Show::albedo && show != Show::normals) {
    const glm::ivec2 size = picture_.shape().size;
    glCopyTextureSubImage2D(dry_picture_.id(), 0, 0, 0, 0, 0, size.x, size.y);
    dry_picture_.bind(unit::dry_picture);
    draw_with_wireframe(pass, [&](const Pass& each) {
      for (const auto& world : worlds_) world->draw_water(each, casts_shadows());
      if (water_) water_->draw(each, casts_shadows());
    });
  }
}

void Renderer::draw() {
  make_targets();
  describe_frame();
  noise_.bind(unit::noise);
  if (casts_shadows()) draw_shadow_maps();
  upload_frame();
  const Pass pass{.view = camera_view_, .eye = shot_.camera.eye, .stats = stats_};
  draw_surfaces(pass);
  draw_light_and_water(pass);
  gl::check_errors();
}

// A linear blit to half the size averages each square of four samples.
void Renderer::present() const {
  const glm::ivec2 drawn = picture_.shape().size;
  glBlitNamedFramebuffer(picture_target_.id(), 0, 0, 0, drawn.x, drawn.y, 0, 0, shot_.size.x,
                         shot_.size.y, GL_COLOR_BUFFER_BIT, GL_LINEAR);
}

Image Renderer::read_picture() {
  const glm::ivec2 drawn = picture_.shape().size;
  const gl::Texture resolved({.size = shot_.size});
  gl::Framebuffer target;
  target.draw_to({&resolved});
  glBlitNamedFramebuffer(picture_target_.id(), target.id(), 0, 0, drawn.x, drawn.y, 0, 0,
                         shot_.size.x, shot_.size.y, GL_COLOR_BUFFER_BIT, GL_LINEAR);
  Image image(shot_.size.x, shot_.size.y);
  glReadPixels(0, 0, image.width(), image.height(), GL_RGBA, GL_UNSIGNED_BYTE, &image(0, 0));
  gl::check_errors();
  return image;
}

}  // namespace talus::viewer
