#pragma once

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>

#include "sources/mesh/mesh_source.h"
#include "support/fixtures.h"

namespace talus::testing {

/// All that a MeshSource gives for some files.
struct LoadedMesh {
  Summary summary;
  MeshSource source;
  std::vector<std::array<glm::dvec3, 3>> triangles;
  std::vector<std::string> materials;

  explicit LoadedMesh(const std::vector<std::string>& paths, const SourceOptions& options = {},
                      const MeshView& view = {})
      : source(list_sources(paths, summary), options, view, summary) {
    for (size_t file = 0; file < source.files().size(); ++file) {
      source.read(file, [this](const TriangleBatch& batch) {
        for (size_t i = 0; i < batch.triangles.size(); ++i) {
          const glm::uvec3 t = batch.triangles[i];
          triangles.push_back({batch.positions[t.x], batch.positions[t.y], batch.positions[t.z]});
          materials.push_back(source.materials().at(batch.materials[i]).name);
        }
      });
    }
  }

  [[nodiscard]] double area() const {
    double sum = 0;
    for (const auto& [a, b, c] : triangles) sum += glm::length(glm::cross(b - a, c - a)) / 2;
    return sum;
  }
  /// West, south, lowest, east, north, highest.
  [[nodiscard]] std::vector<double> bounds() const {
    const Box3& box = source.bounds();
    return {box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z};
  }
};

inline auto are_near(const std::vector<double>& values, double tolerance = 1e-8) {
  return ::testing::Pointwise(::testing::DoubleNear(tolerance), values);
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  EXPECT_THAT(text, ::testing::HasSubstr(from));
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// The fixture for tests that write mesh files and read them back.
class MeshFiles : public ::testing::Test {
 protected:
  std::string write(const std::string& name, std::string_view text) const {
    return folder.write(name, text).string();
  }
  [[nodiscard]] LoadedMesh load(const std::string& name, std::string_view text) const {
    return LoadedMesh({write(name, text)}, options);
  }
  [[nodiscard]] std::string refusal(const std::string& name, std::string_view text) const {
    return error_of([&] { std::ignore = load(name, text); });
  }

  TempFolder folder;
  SourceOptions options;
};

}  // namespace talus::testing
