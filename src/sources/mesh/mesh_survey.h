#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "geometry/survey/survey_surface.h"
#include "sources/mesh/placement.h"

namespace talus {

/// One file, how it is read, and what reading it that way found. survey_cache.cpp lists its parts.
struct SurveyedMesh {
  struct MaterialUse {
    int64_t triangles = 0;
    /// Of the triangles that have UVs: in square metres, and in texture space.
    double mapped_area = 0;
    double texture_area = 0;
  };

  MeshFile file;
  SourceOptions options;
  /// Nothing until the first triangle has been read.
  std::optional<MeshPlacement> placement;
  /// The triangles of stray vertices, for MeshSink.
  std::vector<int64_t> left_out;
  /// Notes and warnings from settling the placement and finding stray vertices.
  Summary remarks;

  /// Set for a survey's ground, which is read from here and never cached.
  std::shared_ptr<const SurveySurface> surface;

  /// Changes with the file and with its side files.
  std::string files_fingerprint;
  MeshFindings findings;
  /// By the file's own material numbers.
  std::vector<MaterialUse> uses;
  /// The triangles' area as seen along each axis.
  glm::dvec3 facing{0};
  /// Item i counts the triangles whose doubled area is from 2^(i - unit_size_class) square metres.
  std::array<int64_t, 64> size_classes{};
  static constexpr int unit_size_class = 24;
};

/// Reads the file, and hands on its batches placed, with the file's own material numbers.
MeshFindings read_placed(const SurveyedMesh& mesh, const MeshSink::Receiver& receive);

/// Reads the file and takes its measures. The first time, it also settles the placement, with
/// `shared_crs` for a file that has none, and finds stray vertices.
void survey_mesh(SurveyedMesh& mesh, const std::string& shared_crs = {});

}  // namespace talus
