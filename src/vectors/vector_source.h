#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/feature.h"
#include "inputs/files/cached_copy.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "vectors/attribute_filter.h"

namespace talus {

struct VectorOptions {
  /// The layers to read; by default all. OpenStreetMap files have "points", "lines",
  /// "multilinestrings" and "multipolygons".
  std::vector<std::string> layers;
  /// An AttributeFilter.
  std::string filter;
  /// Overrides the CRS that the source declares.
  std::string source_crs;
  /// Overrides the encoding that the source declares.
  std::string encoding;
  /// The attributes that the caller uses beside the filter's; by default all, and the layers'
  /// names. Only these must be text in that encoding. Others may arrive as bytes that did not
  /// decode.
  std::optional<std::vector<std::string>> used_fields;
  /// The CRS to deliver, east first. Empty leaves coordinates as they are; otherwise a source
  /// without a CRS is an error that names --source-crs.
  std::string target_crs;
  /// Takes a source without a CRS to be in `target_crs` already, with a note, instead of failing.
  /// With no `target_crs`, the terrain has none, and any source's coordinates are its metres.
  bool assume_target_crs = false;
  /// In the delivered coordinates. Features whose bounds miss it are left out; the others are not
  /// clipped. A server is asked for this area only.
  std::optional<Box2> area;

  /// The kinds of geometry to deliver.
  bool points = true;
  bool lines = true;
  bool polygons = true;
  /// Fills Feature::line_heights.
  bool line_heights = false;

  /// For a server: the number of features in each request, and when a cached answer may be used.
  int page_size = 1000;
  Asking asking = Asking::server_first;
  /// As in RunOptions, for the time that a server's features take to come.
  std::function<bool()> cancelled;
};

/// Features from anything that GDAL reads: a file, a folder, a zip or tar, a gzipped file, a URL, a
/// CSV table of points, or a server ("WFS:URL", "OAPIF:URL", or a URL that is plainly one of them).
///
/// Use it from one thread at a time.
class VectorSource {
 public:
  /// Opens the source and checks the options, reading no features. A server's are fetched into
  /// the cache now. Throws an Error that names the source and the cause,
  /// with the nearest valid name for a wrong layer or field.
  VectorSource(std::string path, VectorOptions options);
  VectorSource(VectorSource&&) noexcept;
  VectorSource& operator=(VectorSource&&) noexcept;
  ~VectorSource();

  [[nodiscard]] const std::string& path() const;
  /// The chosen layers.
  [[nodiscard]] std::vector<std::string> layers() const;
  /// The CRS that the first chosen layer is read in, or empty for none. On a terrain without a CRS,
  /// GeoJSON has none unless it names one.
  [[nodiscard]] std::string source_crs() const;
  /// The chosen layers' fields, each name once. OpenStreetMap features have other tags besides.
  [[nodiscard]] const std::vector<Field>& fields() const;
  [[nodiscard]] bool is_openstreetmap() const;
  /// Changes when the data or any option that affects the features does.
  [[nodiscard]] std::string fingerprint() const;

  /// Throws an Error, with the nearest valid name, if one of `names` is not a field. Any
  /// OpenStreetMap tag is accepted, unless the file lacks it and it looks like a misspelling of
  /// another.
  void check_fields(std::span<const std::string> names) const;

  /// Calls `visit`, which may move from its argument, for each feature in the source's order.
  ///
  /// Geometry arrives valid: finite, without repeated points, lines with a length, and polygons
  /// wound as Polygon says, which neither cross nor overlap within a feature. Longitudes pass 180
  /// where a part crosses the antimeridian. Repairs and skips are counted in `summary` with feature
  /// ids, and a source that delivers nothing gives a warning that says why. May be called again.
  void read(const std::function<void(Feature&)>& visit, Summary& summary,
            const RunOptions& run = {});
  [[nodiscard]] std::vector<Feature> read_all(Summary& summary, const RunOptions& run = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace talus
