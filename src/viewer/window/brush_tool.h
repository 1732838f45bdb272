#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/summary.h"
#include "viewer/scene/edit_files.h"
#include "viewer/scene/scene.h"
#include "viewer/window/window.h"

namespace talus::viewer {

enum class Tool : uint8_t { none, raise, lower, smooth, crater, paint, hole };
inline constexpr std::array tool_names{"none",   "raise", "lower", "smooth",
                                       "crater", "paint", "hole"};

/// Edits a scene's heightfields with the mouse, all alike, and saves the edits.
class BrushTool {
 public:
  /// `files` is ViewerOptions::edits. Failures become warnings in `summary`.
  BrushTool(const Scene& scene, const std::vector<std::string>& files, Summary& summary);

  /// Whether the left button is the brush's.
  [[nodiscard]] bool is_active() const { return tool_ != Tool::none; }
  /// What the window's title adds.
  [[nodiscard]] std::string title() const;

  /// Acts on the brush's keys.
  void take_keys(const Input& input);
  /// `ray` goes through the cursor, and is empty while the mouse is the panel's.
  void stroke(const Input& input, const std::optional<Ray>& ray, double seconds);
  /// Adds its section to the panel.
  void show_choices();
  /// Its outline on the ground round a place, for drawing.
  [[nodiscard]] std::vector<glm::dvec2> outline(glm::dvec2 centre) const;

  /// Call when the window closes, for whatever reason. Returns where unsaved edits went, if any
  /// did.
  [[nodiscard]] std::string rescue();
  void report() const;

 private:
  using Checkpoints = std::vector<EditCheckpoint>;

  [[nodiscard]] Checkpoints checkpoints() const;
  [[nodiscard]] bool is_saved() const;
  [[nodiscard]] std::optional<glm::dvec3> target(const Ray& ray) const;
  /// Returns whether it changed anything.
  bool dab(TerrainEditor& editor, glm::dvec2 centre, bool reverse) const;
  void step_back(std::deque<Checkpoints>& from, std::deque<Checkpoints>& to);
  void save();
  template <class Action>
  void warn_if_it_fails(const Action& action);

  const Scene& scene_;
  Summary& summary_;
  std::vector<TerrainEditor> editors_;
  std::vector<EditFile> files_;
  /// The layers of all the terrains, by name.
  std::vector<std::string> layers_;
  Tool tool_ = Tool::none;
  double radius_ = 10;
  double least_radius_ = 1;
  size_t layer_ = 0;
  std::deque<Checkpoints> undo_;
  std::deque<Checkpoints> redo_;
  /// When the stroke in progress last dabbed, and whether it has changed anything yet.
  std::optional<double> last_dab_;
  bool stroke_has_changed_ = false;
  /// The height at which the cursor last met the ground. It finds a place in a hole.
  double last_height_;
};

}  // namespace talus::viewer
