#include "viewer/draw/plant_models.h"

#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <numbers>

namespace talus::viewer {
namespace {

constexpr float full_turn = 2 * std::numbers::pi_v<float>;
constexpr std::array<glm::vec2, 4> card_corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

glm::vec3 outward(float angle) { return {std::cos(angle), std::sin(angle), 0}; }

class PlantBuilder {
 public:
  [[nodiscard]] std::vector<PlantVertex> finish() { return std::move(vertices_); }

  void conifer() {
    trunk(0.018F, 0.9F);
    constexpr int boughs = 64;
    for (int i = 0; i < boughs; ++i) {
      const float up = std::sqrt((static_cast<float>(i) + 1) / boughs) * 0.45F +
                       0.55F * static_cast<float>(i) / boughs;
      const glm::vec3 out = outward(2.4F * static_cast<float>(i) + 0.6F * random());
      const float length = (0.035F + 0.23F * (1 - up)) * (0.8F + 0.4F * random());
      const glm::vec3 along = length * (out + glm::vec3(0, 0, -0.5F - 0.3F * random()));
      const glm::vec3 side = glm::vec3(-out.y, out.x, 0);
      const auto light = [&](const glm::vec3& at) {
        const float depth = glm::length(glm::vec2(at)) / length;
        return glm::vec4(glm::normalize(out + glm::vec3(at.x, at.y, 0.1F) * 6.0F),
                         (0.45F + 0.75F * depth) * (0.7F + 0.5F * up));
      };
      for (const glm::vec3& across : {side, glm::normalize(glm::cross(along, side))}) {
        card({0, 0, 0.2F + 0.8F * up}, across * length * 0.9F, along, PlantPart::needles, light);
      }
    }
  }

  /// Lobes of leaves about `centre`, within `radii` of it.
  void crown(const glm::vec3& centre, const glm::vec3& radii, int lobes) {
    for (int lobe = 0; lobe < lobes; ++lobe) {
      const glm::vec3 middle = centre + 0.62F * radii * spread_direction(lobe, lobes);
      for (int i = 0; i < 8; ++i) {
        const glm::vec3 facing = spread_direction(i, 8);
        const glm::vec3 right = glm::normalize(glm::cross(facing, random_direction()));
        const glm::vec3 up = glm::cross(facing, right) * 0.8F * radii.x;
        const auto light = [&](const glm::vec3& at) {
          const glm::vec3 off = (at - centre) / radii;
          return glm::vec4(glm::normalize(off + 0.6F * facing + glm::vec3(0, 0, 0.25F)),
                           0.3F + 0.65F * glm::dot(off, off) + 0.2F * off.z);
        };
        card(middle + 0.22F * radii * facing - 0.5F * up, right * 0.8F * radii.x, up,
             PlantPart::leaves, light);
      }
    }
  }

  void trunk(float radius, float height) {
    constexpr int sides = 5;
    for (int side = 0; side < sides; ++side) {
      for (const glm::vec2& corner : card_corners) {
        const glm::vec3 out = outward((static_cast<float>(side) + corner.x) * full_turn / sides);
        const glm::vec3 at = out * radius * (1 - 0.8F * corner.y);
        add({at.x, at.y, glm::mix(-0.05F, height, corner.y)}, {out, 1}, corner, PlantPart::bark);
      }
    }
  }

  void tuft() {
    for (int i = 0; i < 5; ++i) {
      const glm::vec3 out = outward(static_cast<float>(i) * full_turn / 5);
      card(0.1F * out - glm::vec3(0, 0, 0.05F), 1.5F * glm::vec3(-out.y, out.x, 0),
           0.35F * out + glm::vec3(0, 0, 1.05F), PlantPart::blades, [&](const glm::vec3&) {
             return glm::vec4(glm::normalize(0.3F * out + glm::vec3(0, 0, 1)), 1);
           });
    }
  }

  /// A ball with some sides sliced off, half sunk.
  void boulder() {
    std::array<glm::vec3, 14> cuts{};
    for (glm::vec3& cut : cuts) cut = random_direction();
    const auto point = [&](glm::vec2 uv) {
      const float latitude = (uv.y - 0.5F) * full_turn * 0.49F;
      glm::vec3 at = outward(uv.x * full_turn) * std::cos(latitude);
      at.z = std::sin(latitude);
      for (const glm::vec3& cut : cuts) at -= cut * std::max(glm::dot(at, cut) - 0.72F, 0.0F);
      return at * glm::vec3(1.1F, 0.85F, 0.9F) + glm::vec3(0, 0, 0.2F);
    };
    const glm::vec2 quads(9, 6);
    for (int i = 0; i < 9 * 6; ++i) {
      const auto uv = [&](int corner) {
        return (glm::vec2(std::div(i, 9).rem, std::div(i, 9).quot) + card_corners.at(corner)) /
               quads;
      };
      const glm::vec3 normal =
          glm::normalize(glm::cross(point(uv(2)) - point(uv(0)), point(uv(3)) - point(uv(1))));
      for (int corner = 0; corner < 4; ++corner) {
        add(point(uv(corner)), {normal, 1}, uv(corner), PlantPart::stone);
      }
    }
  }

 private:
  /// From 0 to 1, and the same on every machine.
  float random() {
    seed_ = seed_ * 1664525 + 1013904223;
    return static_cast<float>(seed_ >> 8) / (1 << 24);
  }

  glm::vec3 random_direction() {
    const float z = 2 * random() - 1;
    return outward(random() * full_turn) * std::sqrt(1 - z * z) + glm::vec3(0, 0, z);
  }

  /// One of `count` directions that cover the sphere about evenly.
  glm::vec3 spread_direction(int index, int count) {
    const float z = 1 - (2 * static_cast<float>(index) + 1) / static_cast<float>(count);
    const glm::vec3 out = outward(2.4F * static_cast<float>(index)) * std::sqrt(1 - z * z);
    return glm::normalize(out + glm::vec3(0, 0, z) + 0.35F * random_direction());
  }

  void add(const glm::vec3& at, const glm::vec4& light, glm::vec2 uv, PlantPart part) {
    vertices_.push_back({at, light, {uv, static_cast<float>(part)}});
  }

  /// `foot` is the middle of its lower edge.
  template <class Light>
  void card(const glm::vec3& foot, const glm::vec3& across, const glm::vec3& along, PlantPart part,
            const Light& light) {
    for (const glm::vec2& corner : card_corners) {
      const glm::vec3 at = foot + (corner.x - 0.5F) * across + corner.y * along;
      add(at, light(at), corner, part);
    }
  }

  std::vector<PlantVertex> vertices_;
  uint32_t seed_ = 7;
};

}  // namespace

std::vector<PlantVertex> make_plant_model(InstanceShape shape) {
  PlantBuilder builder;
  switch (shape) {
    case InstanceShape::conifer:
      builder.conifer();
      break;
    case InstanceShape::broadleaf:
      builder.trunk(0.028F, 0.7F);
      builder.crown({0, 0, 0.6F}, {0.36F, 0.36F, 0.42F}, 13);
      break;
    case InstanceShape::bush:
      builder.crown({0, 0, 0.38F}, {0.75F, 0.75F, 0.6F}, 7);
      break;
    case InstanceShape::rock:
      builder.boulder();
      break;
    case InstanceShape::grass:
      builder.tuft();
      break;
  }
  return builder.finish();
}

}  // namespace talus::viewer
