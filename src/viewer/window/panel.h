#pragma once

#include <string>
#include <vector>

#include "viewer/draw/frame.h"
#include "viewer/window/brush_tool.h"
#include "viewer/window/controls.h"

namespace talus::viewer {

/// The ground under the cursor.
struct Probe {
  glm::dvec3 place{0};
  std::string material;
  /// The properties of the polygon there, each as "name: value".
  std::vector<std::string> feature;
};

/// What the panel and the keys change.
struct Choices {
  DrawSettings draw;
  Travel travel = Travel::fly;
  bool frozen = false;
  bool panel = true;
};

/// What the panel only shows.
struct Readings {
  FrameStats stats;
  uint64_t cache_budget = 0;
  bool on_globe = false;
  glm::dvec3 eye{0};
  std::optional<Probe> probe;
  std::vector<std::string> warnings;
};

/// Acts on a key that switches something. Other keys do nothing.
void apply_shortcut(int key, Choices& choices);

/// Adds the panel to Dear ImGui's frame.
void show_panel(Choices& choices, BrushTool& brush, const Readings& readings);

/// Adds a line over the picture and under the panel. Its ends are in the window's own units.
void show_line(glm::dvec2 from, glm::dvec2 to);

}  // namespace talus::viewer
