#include "viewer/draw/material_textures.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/vec4.hpp>
#include <map>

#include "core/fail.h"
#include "viewer/draw/frame.h"
#include "viewer/image/image.h"

namespace talus::viewer {
namespace {

constexpr int pattern_side = 256;
constexpr int photo_side = 512;
/// A picture shows ground in the light, and is brighter than the ground itself.
constexpr float photo_albedo = 0.5F;
/// A natural texture grows fourfold up to this many times.
constexpr int natural_scales = 6;

/// Layer in shaders/ground.glsl.
struct LayerUniforms {
  glm::vec3 tint{0};
  float map = 0;
  glm::vec3 eye{0};
  float frequency = 1;
  float bump = 0;
  float largest_scale = 0;
  float variation = 0;
  float water = 0;
};

/// One image of the arrays: a pattern, or the user's pictures.
struct MapSource {
  Pattern pattern = Pattern::plain;
  Image colour;
  Image normal;
};

/// Reads grass.png, and grass_normal.png if it is there.
MapSource read_user_maps(const std::filesystem::path& path) {
  MapSource source{.colour = resized(read_image(path), glm::ivec2(photo_side))};
  for (glm::u8vec4& texel : source.colour.values()) {
    texel.a = static_cast<uint8_t>(64 + (texel.r + 2 * texel.g + texel.b) / 8);  // As a height.
  }
  const std::filesystem::path normal =
      path.parent_path() / (path.stem().string() + "_normal" + path.extension().string());
  if (std::filesystem::exists(normal)) {
    source.normal = resized(read_image(normal), glm::ivec2(photo_side));
  }
  return source;
}

/// Gives each distinct texture and pattern a place in `sources`, and returns each look's.
std::vector<int> gather_maps(std::vector<MaterialLook>& looks, std::vector<MapSource>& sources,
                             Summary& summary) {
  std::map<std::pair<std::string, Pattern>, int> places;
  std::vector<int> maps;
  for (MaterialLook& look : looks) {
    const auto key = [&] {
      return std::pair(look.texture, look.texture.empty() ? look.pattern : Pattern::plain);
    };
    MapSource source{look.pattern};
    if (!look.texture.empty() && !places.contains(key())) {
      try {
        source = read_user_maps(look.texture);
      } catch (const Error& error) {
        summary.warn(fmt::format("a generated texture stands in for {}", error.what()));
        look.texture.clear();
      }
    }
    const auto [place, is_new] = places.emplace(key(), static_cast<int>(sources.size()));
    if (is_new) sources.push_back(std::move(source));
    maps.push_back(place->second);
  }
  return maps;
}

}  // namespace

MaterialTextures::MaterialTextures(std::vector<MaterialLook> looks, Summary& summary)
    : looks_(std::move(looks)) {
  if (looks_.size() > max_layers) {
    summary.warn(fmt::format("only the first {} of {} materials are drawn as themselves",
                             max_layers, looks_.size()));
    looks_.resize(max_layers);
  }
  std::vector<MapSource> sources;
  maps_ = gather_maps(looks_, sources, summary);

  const bool photos = std::ranges::any_of(sources, [](auto& map) { return !map.colour.empty(); });
  const gl::TextureShape shape{.size = glm::ivec2(photos ? photo_side : pattern_side),
                               .layers = static_cast<int>(sources.size()),
                               .mipmaps = true,
                               .wrap = GL_REPEAT};
  colours_ = gl::Texture(shape);
  normals_ = gl::Texture(shape);

  const gl::Program make_colour("make_ground.glsl");
  const gl::Program make_normal("make_normals.glsl");
  gl::Framebuffer target;
  for (int layer = 0; layer < shape.layers; ++layer) {
    const MapSource& source = sources[layer];
    if (source.colour.empty()) {
      target.draw_to({&colours_}, nullptr, layer);
      make_colour.set("pattern", static_cast<int>(source.pattern));
      make_colour.fill_viewport();
    } else {
      colours_.upload(GL_RGBA, GL_UNSIGNED_BYTE, source.colour.values().data(), layer);
    }
    if (source.normal.empty()) {
      target.draw_to({&normals_}, nullptr, layer);
      colours_.bind(unit::colours);
      make_normal.set("layer", layer);
      make_normal.fill_viewport();
    } else {
      normals_.upload(GL_RGBA, GL_UNSIGNED_BYTE, source.normal.values().data(), layer);
    }
  }
  colours_.make_mipmaps();
  normals_.make_mipmaps();
}

void MaterialTextures::move_eye(const glm::dvec3& eye) {
  std::array<LayerUniforms, max_layers> layers{};
  for (size_t i = 0; i < looks_.size(); ++i) {
    const MaterialLook& look = looks_[i];
    const bool generated = look.texture.empty();
    const bool scales = generated && (look.natural || look.pattern == Pattern::drifts);
    // Wrapping where every scale of the texture repeats keeps the number small for a float.
    const double period = scales ? 1 << (2 * natural_scales) : 1;
    layers.at(i) = {.tint = generated ? 4.0F * look.colour : glm::vec3(photo_albedo),
                    .map = static_cast<float>(maps_[i]),
                    .eye = glm::mod(eye / look.repeat + period / 2, period) - period / 2,
                    .frequency = static_cast<float>(1 / look.repeat),
                    .bump = generated ? look.bump : 1,
                    .largest_scale = scales ? natural_scales : 0.0F,
                    .variation = look.natural ? 1 : 0.15F,
                    .water = look.water ? 1.0F : 0.0F};
  }
  uniforms_.assign(layers, GL_STREAM_DRAW);
}

void MaterialTextures::bind() const {
  colours_.bind(unit::colours);
  normals_.bind(unit::normals);
  glBindBufferBase(GL_UNIFORM_BUFFER, 1, uniforms_.id());
}

glm::vec4 shape_heights(const Box3& bounds, bool on_globe) {
  // Low hills get neither bare tops nor snow.
  const double low = on_globe ? std::max(bounds.low.z, 0.0) : bounds.low.z;
  const double relief = std::clamp(bounds.high.z - low, 1200.0, 4500.0);
  return {on_globe ? 0.01 : -1e9, low + 0.72 * relief, low + 0.88 * relief, 0.05 * relief};
}

gl::Texture make_noise_map() {
  gl::Texture noise({.size = glm::ivec2(pattern_side), .mipmaps = true, .wrap = GL_REPEAT});
  gl::Framebuffer target;
  target.draw_to({&noise});
  gl::Program("make_noise.glsl").fill_viewport();
  noise.make_mipmaps();
  return noise;
}

}  // namespace talus::viewer
