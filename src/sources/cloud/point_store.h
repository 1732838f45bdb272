#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <optional>

#include "geometry/bare_earth/bare_earth.h"
#include "sources/cloud/cloud_file.h"
#include "sources/cloud/cloud_placement.h"
#include "sources/cloud/point_classes.h"
#include "sources/cloud/point_spill.h"

namespace talus {

/// No cell of a CoverMap is less than two to this power of steps wide.
inline constexpr int least_cell_shift = 9;

/// The points of some files, handed out by place, whichever file they are in. Each part of a file
/// is read once, when it is first needed, and kept on disk. Safe to use from several threads.
///
/// Points are whole millimetres: in plan from `origin`, and upwards from height zero.
class PointStore {
 public:
  static constexpr double steps_per_metre = 1000;
  /// The origin is a multiple of this, so that grids of steps lie alike wherever it is.
  static constexpr int origin_unit = 1 << 28;
  /// In metres. Points beyond this height are noise.
  static constexpr double farthest_height = 1e5;
  /// In metres.
  static constexpr double widest_span = 1.5e6;
  /// The most memory that reading a part takes.
  static constexpr uint64_t reading_memory = 40 * LasFile::most_points_in_part;

  /// All the files have the same CloudOptions. Reads no point.
  PointStore(std::vector<CloudFile> files, const std::string& crs, Summary& summary);
  PointStore(const PointStore&) = delete;
  PointStore& operator=(const PointStore&) = delete;
  ~PointStore() = default;

  [[nodiscard]] size_t file_count() const { return files_.size(); }
  [[nodiscard]] const CloudFile& file(size_t i) const { return files_[i].file; }
  /// In metres.
  [[nodiscard]] const Box2& box_of_file(size_t i) const { return files_[i].box; }
  /// Changes with the file's points, and with what becomes of them. It may read the file.
  [[nodiscard]] std::string fingerprint_of_file(size_t i) const;
  [[nodiscard]] const CloudOptions& options() const { return file(0).options.cloud; }

  /// In steps from the CRS's origin.
  [[nodiscard]] glm::i64vec2 origin() const { return origin_; }
  /// Holds every point.
  [[nodiscard]] const LatticeRect& extent() const { return extent_; }
  /// The smallest that holds the box, as far as steps reach.
  [[nodiscard]] LatticeRect rect_of(const Box2& box) const;
  [[nodiscard]] Box2 box_of(const LatticeRect& rect) const;
  [[nodiscard]] glm::dvec3 metres_of(const glm::ivec3& point) const {
    return glm::dvec3(glm::dvec2(origin_ + glm::i64vec2(point)), point.z) / steps_per_metre;
  }

  /// Reads ahead what `rect` needs, on several threads.
  void prepare(const LatticeRect& rect, const ForEach& for_each) const;
  /// Visits the points in `rect` that have this use. Those that are `taken` include what the filter
  /// finds to be ground, and `cover` includes all that it judges.
  void visit(PointUse use, const LatticeRect& rect, const PointSpill::Visitor& visit) const;

  /// Roughly how many of a file's points lie in `rect`, and zero only if none does. It reads the
  /// file.
  [[nodiscard]] double count_of_file(size_t i, const LatticeRect& rect) const;

  /// Whether the filter decides on the points of a file that meets `rect`.
  [[nodiscard]] bool is_filtered_in(const LatticeRect& rect) const;
  /// Whether a file that has been looked into so far needs the filter.
  [[nodiscard]] bool has_filtered() const;

 private:
  static constexpr size_t stored_uses = static_cast<size_t>(PointUse::none);

  struct Part {
    LasPart las;
    LatticeRect rect;
    std::mutex mutex;
    /// By use. Nothing until it has been read.
    std::optional<std::array<SpilledPoints, stored_uses>> spilled;
  };
  struct File {
    File(CloudFile opened, const std::string& crs, Summary& summary);

    CloudFile file;
    CloudPlacement placement;
    Box2 box;
    LatticeRect rect;
    std::mutex mutex;
    /// Set when it is first needed, as are its parts.
    std::optional<bool> is_filtered;
    std::deque<Part> parts;
    std::optional<std::string> contents;
  };
  using FilePart = std::pair<File*, Part*>;

  [[nodiscard]] bool has_classified_file() const;
  [[nodiscard]] bool needs_filter(const CloudFile& file) const;
  void open(File& file) const;
  [[nodiscard]] std::vector<FilePart> parts_in(const LatticeRect& rect) const;
  void read_part(const File& file, Part& part) const;
  [[nodiscard]] std::vector<FilePart> read_parts_in(const LatticeRect& rect) const;
  void visit_for_filter(const LatticeRect& rect,
                        const std::function<void(BareEarth::Batch)>& visit) const;

  mutable std::deque<File> files_;
  PointUses uses_{};
  glm::i64vec2 origin_{0};
  LatticeRect extent_;
  mutable PointSpill spill_;
  BareEarth bare_earth_;
  mutable std::mutex mutex_;
  mutable std::optional<bool> has_classified_file_;
};

}  // namespace talus
