#include "inputs/downloads/find_heights.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/text.h"
#include "inputs/downloads/conventions.h"
#include "inputs/downloads/glance.h"
#include "inputs/files/recording.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

/// Two models of one site seldom have quite the same outline.
constexpr double most_of_it = 0.8;
/// A model with pixels this many times as wide is a background, and no part of the same survey.
constexpr double far_coarser = 12;

double area_of(const Box2& box) { return box.empty() ? 0 : box.size().x * box.size().y; }

class Candidate {
 public:
  Candidate(const DownloadFile& found, size_t place_found, std::string lower, NameMeaning meaning)
      : file(&found), place(place_found), trail(std::move(lower)), name(std::move(meaning)) {}

  [[nodiscard]] const Glance& glance() const {
    if (!glance_) glance_ = file->is_mesh ? Glance{} : glance_at(file->path);
    return *glance_;
  }
  [[nodiscard]] bool was_opened() const { return glance_.has_value(); }
  [[nodiscard]] bool is_picture() const {
    return file->is_pyramid ? !name.says_heights && trail.find("terra") == std::string::npos
                            : has_picture_name(trail);
  }

  const DownloadFile* file;
  size_t place;
  std::string trail;
  NameMeaning name;

 private:
  mutable std::optional<Glance> glance_;
};

using CandidateTest = std::function<bool(const Candidate&)>;

/// The rasters that others may be left out for. They are opened only if their names do not tell.
class Rasters {
 public:
  Rasters(std::span<const Candidate> candidates, const CandidateTest& is_among) {
    for (const Candidate& candidate : candidates) {
      if (candidate.file->is_mesh || !is_among(candidate)) continue;
      members_.push_back(&candidate);
      subjects_.insert(candidate.name.folders + '/' + candidate.name.subject);
    }
  }

  [[nodiscard]] bool empty() const { return members_.empty(); }

  [[nodiscard]] bool share_subject(const Candidate& other) const {
    return subjects_.contains(other.name.folders + '/' + other.name.subject);
  }

  [[nodiscard]] bool share_outline(const Candidate& other) const {
    const Box2& box = other.glance().box;
    return !box.empty() && std::ranges::any_of(members_, [&box](const Candidate* member) {
      const Box2& own = member->glance().box;
      return area_of(own.intersection(box)) > most_of_it * std::max(area_of(own), area_of(box));
    });
  }

  /// Whether they lie over most of `other`. Nothing if it or all of them have no place.
  [[nodiscard]] std::optional<bool> cover(const Candidate& other) const {
    if (empty() || other.glance().box.empty()) return std::nullopt;
    double covered = 0;
    bool has_place = false;
    for (const Candidate* member : members_) {
      has_place = has_place || !member->glance().box.empty();
      if (member->glance().pixel_side > far_coarser * other.glance().pixel_side) continue;
      covered += area_of(member->glance().box.intersection(other.glance().box));
    }
    if (!has_place) return std::nullopt;
    return covered > most_of_it * area_of(other.glance().box);
  }

 private:
  std::vector<const Candidate*> members_;
  std::set<std::string> subjects_;
};

class HeightSearch {
 public:
  HeightSearch(std::string download, std::span<const DownloadFile> files)
      : download_(std::move(download)) {
    std::vector<std::string> trails;
    for (const DownloadFile& file : files) trails.push_back(lower_case(file.trail));
    const std::vector<NameMeaning> meanings = meanings_of(trails);
    for (size_t i = 0; i < files.size(); ++i)
      kept_.emplace_back(files[i], i, trails[i], meanings[i]);
  }

  std::vector<size_t> run(Summary& summary) {
    leave_out("a program's working files", [](const Candidate& candidate) {
      return candidate.name.suspicion == Suspicion::working_file;
    });
    leave_out("points or lines, which make no surface",
              [](const Candidate& one) { return one.file->doubt == Doubt::no_surface; });
    leave_out_named_companions();
    leave_out_pictures();
    leave_out_bytes();
    leave_out("tables whose headers name no heights", [](const Candidate& one) {
      return one.file->doubt == Doubt::unnamed_values && !one.name.says_heights;
    });
    const bool had_surface = leave_out_surfaces();
    choose_beside_clouds();
    leave_out_project_meshes(had_surface);

    for (const auto& [reason, names] : left_out_) {
      summary.note(fmt::format("{}: left out as {}: {}. Name a file to have it read.", download_,
                               reason, first_few(names)));
    }
    std::vector<size_t> places;
    for (const Candidate& candidate : kept_) places.push_back(candidate.place);
    return places;
  }

 private:
  static constexpr const char* companions = "masks, previews or maps of other things than height";

  /// Leaves out none if it would be all. Returns whether any went.
  bool leave_out(const std::string& reason, const CandidateTest& is_unwanted) {
    if (kept_.size() < 2) return false;
    std::vector<bool> unwanted;
    for (const Candidate& candidate : kept_) unwanted.push_back(is_unwanted(candidate));
    const auto count = std::ranges::count(unwanted, true);
    if (count == 0 || count == std::ssize(kept_)) return false;
    std::vector<Candidate> rest;
    for (size_t i = 0; i < kept_.size(); ++i) {
      if (!unwanted[i]) {
        rest.push_back(std::move(kept_[i]));
        continue;
      }
      left_out_[reason].push_back(kept_[i].file->trail.substr(1));
      // Its header decided, so a later version of it may be ground.
      if (kept_[i].was_opened() || kept_[i].file->doubt != Doubt::none)
        record_file(kept_[i].file->path);
    }
    kept_ = std::move(rest);
    return true;
  }

  /// A word alone is not enough: a tile of heights may be named after Lough Mask or Mad River.
  void leave_out_named_companions() {
    const auto is_clear = [](const Candidate& one) {
      return one.name.suspicion == Suspicion::none;
    };
    if (std::ranges::all_of(kept_, is_clear)) return;
    const Rasters clear(kept_, is_clear);
    const auto is_likely = [&](const Candidate& one) {
      return is_clear(one) && (one.name.says_heights || (!one.is_picture() && !is_narrow(one)));
    };
    const Rasters likely(kept_, is_likely);
    const Rasters named(kept_, [&](const Candidate& one) {
      return one.name.kind != HeightKind::unnamed && is_likely(one);
    });
    leave_out(companions, [&](const Candidate& one) {
      if (is_clear(one) || one.file->is_mesh) return false;
      if (clear.share_subject(one)) return true;
      if (one.glance().samples == Glance::Samples::text) return false;
      const bool is_strong = one.name.suspicion == Suspicion::strong;
      if (one.is_picture() || one.glance().samples != Glance::Samples::wider)
        return is_strong || clear.share_outline(one);
      // It could be the heights itself, so what it is left out for must be as likely to be them.
      if (one.name.says_heights) return named.share_outline(one);
      const Rasters& others = one.name.is_nameless ? clear : likely;
      return is_strong ? others.cover(one).value_or(!clear.cover(one).has_value())
                       : others.share_outline(one);
    });
  }

  /// Thousands of tiles differ only in their numbers, and one of them can vouch for the rest.
  bool has_samples(const Candidate& candidate, Glance::Samples samples) {
    std::string pattern = candidate.trail;
    std::erase_if(pattern, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (wide_patterns_.contains(pattern)) return false;
    if (candidate.glance().samples == Glance::Samples::wider) wide_patterns_.insert(pattern);
    return candidate.glance().samples == samples;
  }

  bool is_narrow(const Candidate& candidate) {
    return has_samples(candidate, Glance::Samples::bytes) ||
           has_samples(candidate, Glance::Samples::colours);
  }

  /// Most pictures beside other ground are photographs, previews or textures.
  void leave_out_pictures_beside_ground(const std::string& reason) {
    const auto any = [this](const CandidateTest& test) { return std::ranges::any_of(kept_, test); };
    if (!any(&Candidate::is_picture) || !any(std::not_fn(&Candidate::is_picture))) return;
    const auto is_grid = [](const Candidate& one) {
      return !one.is_picture() && !one.file->is_mesh && one.file->doubt == Doubt::none;
    };
    const Rasters wide(kept_,
                       [&](const Candidate& one) { return is_grid(one) && !is_narrow(one); });
    const bool has_sure_grid = any([&](const Candidate& one) {
      return is_grid(one) && (one.name.says_heights || !one.glance().box.empty() ||
                              one.glance().samples == Glance::Samples::text);
    });
    const bool has_mesh = any([](const Candidate& one) { return one.file->is_mesh; });
    const bool has_nameless_mesh =
        any([](const Candidate& one) { return one.file->is_mesh && one.name.is_nameless; });
    leave_out(reason, [&](const Candidate& one) {
      if (!one.is_picture()) return false;
      // Of the formats of pictures, only PNG has 16 bits.
      const bool is_wide = one.trail.ends_with(".png") && !is_narrow(one);
      if (is_wide && !one.glance().box.empty()) return wide.cover(one).value_or(false);
      if (has_sure_grid || has_nameless_mesh) return true;
      // "rock_height.png" is a mesh's texture.
      if (one.name.says_heights) return has_mesh && !one.name.is_nameless;
      return has_mesh || !is_wide || !wide.empty();
    });
  }

  void leave_out_pictures() {
    constexpr const char* pictures = "pictures";
    leave_out(pictures, [this](const Candidate& candidate) {
      return !candidate.is_picture() && has_samples(candidate, Glance::Samples::colours);
    });
    leave_out_pictures_beside_ground(pictures);
    const auto is_named = [](const Candidate& one) {
      return one.is_picture() && one.name.says_heights;
    };
    if (std::ranges::any_of(kept_, is_named))
      leave_out(pictures, [&](const Candidate& one) { return one.is_picture() && !is_named(one); });
    leave_out(pictures, [this](const Candidate& candidate) {
      return candidate.is_picture() && has_samples(candidate, Glance::Samples::colours);
    });
  }

  void leave_out_bytes() {
    if (kept_.size() < 2) return;
    const Rasters wider(kept_, [this](const Candidate& candidate) {
      return !has_samples(candidate, Glance::Samples::bytes);
    });
    leave_out(companions, [&](const Candidate& candidate) {
      return !wider.empty() && !candidate.name.says_heights &&
             has_samples(candidate, Glance::Samples::bytes) &&
             wider.cover(candidate).value_or(true);
    });
  }

  bool leave_out_surfaces() {
    const auto of_kind = [this](HeightKind kind) {
      return Rasters(kept_, [kind](const Candidate& other) { return other.name.kind == kind; });
    };
    const Rasters bare_earth = of_kind(HeightKind::bare_earth);
    const Rasters elevation = of_kind(HeightKind::elevation);
    // A "DEM" may be either kind, or a coarse model under a fine one, so it needs the same outline
    // or the same name.
    const auto match = [](const Rasters& rasters, const Candidate& candidate) {
      return !rasters.empty() && (rasters.cover(candidate) ? rasters.share_outline(candidate)
                                                           : rasters.share_subject(candidate));
    };
    return leave_out("surface models that have bare earth beside them", [&](const Candidate& one) {
      if (one.file->is_mesh) return false;
      if (one.name.kind == HeightKind::elevation)
        return bare_earth.share_subject(one) && match(bare_earth, one);
      if (one.name.kind != HeightKind::surface) return false;
      const auto is_twin_in = [&](const Rasters& rasters) {
        return match(rasters, one) || (rasters.share_subject(one) && rasters.cover(one) == true);
      };
      return is_twin_in(elevation) ||
             (one.name.is_loosely_named
                  ? is_twin_in(bare_earth)
                  : bare_earth.cover(one).value_or(bare_earth.share_subject(one)));
    });
  }

  /// A cloud often comes with rasters that were made of it. Its bare earth is the same ground and
  /// quicker to read, while the others are no ground at all. A coarser model is a background.
  void choose_beside_clouds() {
    const auto is_cloud = [](const Candidate& one) { return one.file->is_cloud; };
    if (std::ranges::none_of(kept_, is_cloud)) return;
    leave_out(companions, [this](const Candidate& one) {
      return !one.file->is_mesh && !one.name.says_heights &&
             (one.name.suspicion != Suspicion::none || is_narrow(one));
    });
    const auto is_fine = [](const Candidate& one) {
      // Pixels in degrees have far smaller numbers.
      return !one.file->is_mesh && one.glance().pixel_side > 0.005 && one.glance().pixel_side <= 5;
    };
    leave_out("surface models that have a point cloud beside them", [&](const Candidate& one) {
      return one.name.kind == HeightKind::surface && is_fine(one);
    });
    const auto is_bare_earth = [&](const Candidate& one) {
      return one.name.kind > HeightKind::surface && is_fine(one);
    };
    if (std::ranges::any_of(kept_, is_bare_earth))
      leave_out("point clouds that have bare earth beside them", is_cloud);
  }

  /// A project's mesh shows the same roofs and trees as its surface model. Any other mesh, such as
  /// a road's design, is ground of its own.
  void leave_out_project_meshes(bool had_surface) {
    std::map<std::string, int> best_ranks;
    std::vector<const Candidate*> models;
    for (const Candidate& candidate : kept_) {
      if (const std::optional<ProjectMesh>& mesh = candidate.name.mesh) {
        int& best = best_ranks.try_emplace(mesh->project, mesh->rank).first->second;
        best = std::min(best, mesh->rank);
      }
      const HeightKind kind = candidate.name.kind;
      if (!candidate.file->is_mesh &&
          (kind == HeightKind::bare_earth || kind == HeightKind::surface))
        models.push_back(&candidate);
    }
    leave_out("other forms of the same survey", [&](const Candidate& candidate) {
      if (!candidate.file->is_mesh || candidate.file->is_cloud) return false;
      const std::optional<ProjectMesh>& mesh = candidate.name.mesh;
      if (mesh && mesh->rank > best_ranks.at(mesh->project)) return true;
      const std::string& subject = candidate.name.subject;
      return std::ranges::any_of(models, [&](const Candidate* model) {
        return mesh ? model->trail.starts_with(mesh->project)
                    : had_surface && (candidate.name.is_nameless || subject == model->name.subject);
      });
    });
  }

  std::string download_;
  std::vector<Candidate> kept_;
  std::map<std::string, std::vector<std::string>> left_out_;
  std::set<std::string> wide_patterns_;
};

}  // namespace

std::vector<size_t> find_heights(const std::string& download, std::span<const DownloadFile> files,
                                 Summary& summary) {
  return HeightSearch(download, files).run(summary);
}

}  // namespace talus
