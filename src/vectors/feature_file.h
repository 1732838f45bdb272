#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/feature.h"
#include "talus/core/summary.h"

namespace talus {

struct VectorLayer {
  std::string name;
  /// Empty if none is declared.
  std::string crs;
  std::vector<Field> fields;
  /// GeoJSON is in WGS 84 unless it says otherwise, and is also written with local metres.
  bool crs_may_be_unmeant = false;
};

/// A layer to read, and the area in its own CRS outside of which features may be left out.
struct LayerRequest {
  size_t layer = 0;
  std::optional<Box2> area;
};

/// A feature as the file has it, with east as the first coordinate. A ring may be open, or closed
/// by repeating its first vertex. Its text may hold bytes that did not decode.
struct RawFeature {
  /// The position of its request.
  size_t request = 0;
  Feature feature;
  /// How much of the file has been read, from 0 to 1.
  double done = 0;
};

/// One file of features.
class FeatureFile {
 public:
  FeatureFile() = default;
  FeatureFile(const FeatureFile&) = delete;
  FeatureFile& operator=(const FeatureFile&) = delete;
  virtual ~FeatureFile() = default;

  [[nodiscard]] virtual const std::vector<VectorLayer>& layers() const = 0;
  [[nodiscard]] virtual bool is_openstreetmap() const { return false; }
  /// Throws an Error that names the file if it is damaged.
  virtual void read(std::span<const LayerRequest> requests,
                    const std::function<void(RawFeature&)>& visit) = 0;
};

/// The files that the user's `path` stands for, as GDAL takes them, in name order: itself, or the
/// vector files in a folder or zip. Throws an Error that names it if there are none.
[[nodiscard]] std::vector<std::string> list_feature_files(const std::string& path,
                                                          Summary& summary);

/// Each throws an Error that starts with `name`. `encoding` is the user's, or empty.
[[nodiscard]] std::unique_ptr<FeatureFile> open_feature_file(const std::string& path,
                                                             const std::string& name,
                                                             const std::string& encoding = {});
[[nodiscard]] std::unique_ptr<FeatureFile> open_ogr_file(const std::string& path,
                                                         const std::string& name,
                                                         const std::string& encoding = {});
[[nodiscard]] std::unique_ptr<FeatureFile> open_csv_file(const std::string& path,
                                                         const std::string& name,
                                                         const std::string& encoding = {});

}  // namespace talus
