#include "viewer/window/panel.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>

#include "core/text.h"

namespace talus::viewer {
namespace {

constexpr double least_lod_factor = 0.5;
constexpr double most_lod_factor = 32;

/// Text from a file must never be a format string.
void text_line(const std::string& text) { ImGui::TextWrapped("%s", text.c_str()); }

void slider(const char* label, double& value, double low, double high, const char* format,
            ImGuiSliderFlags flags = 0) {
  ImGui::SliderScalar(label, ImGuiDataType_Double, &value, &low, &high, format,
                      flags | ImGuiSliderFlags_NoInput);
}

template <class Enum, size_t Count>
void radio_buttons(Enum& value, const std::array<const char*, Count>& names) {
  for (size_t i = 0; i < Count; ++i) {
    if (i > 0) ImGui::SameLine();
    if (ImGui::RadioButton(names.at(i), value == static_cast<Enum>(i)))
      value = static_cast<Enum>(i);
  }
}

bool section(const char* name, bool open) {
  return ImGui::CollapsingHeader(name, open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
}

std::string place_in_words(const glm::dvec3& place, bool on_globe) {
  return fmt::format("{0:.{3}f}, {1:.{3}f}, {2:.2f} m", place.x, place.y, place.z,
                     on_globe ? 5 : 1);
}

void show_detail_choices(Choices& choices) {
  DrawSettings& draw = choices.draw;
  slider("LOD factor [ ]", draw.lod_factor, least_lod_factor, most_lod_factor, "%.1f",
         ImGuiSliderFlags_Logarithmic);
  radio_buttons(draw.seams, std::array{"morph", "stitch", "open (M)"});
  ImGui::Checkbox("Wireframe (F)", &draw.wireframe);
  bool levels = draw.show == Show::levels;
  if (ImGui::Checkbox("Level colours (L)", &levels)) draw.show = levels ? Show::levels : Show::lit;
  ImGui::Checkbox("Freeze culling (C)", &choices.frozen);
}

void show_layer_choices(DrawSettings& draw) {
  ImGui::Checkbox("Vegetation", &draw.vegetation);
  ImGui::SameLine(130);
  ImGui::Checkbox("Water", &draw.water);
  ImGui::Checkbox("Polygons", &draw.polygons);
  ImGui::SameLine(130);
  ImGui::Checkbox("Roads", &draw.roads);
  ImGui::Checkbox("Imagery (I)", &draw.imagery);
  if (!draw.shadows) return;
  ImGui::SameLine(130);
  ImGui::Checkbox("Shadows", &*draw.shadows);
}

void show_light_choices(DrawSettings& draw) {
  if (draw.sun) {
    slider("Sun azimuth", draw.sun->x, 0, 360, "%.0f");
    slider("Sun elevation", draw.sun->y, -5, 90, "%.0f");
  }
  if (draw.visibility) {
    slider("Visibility", *draw.visibility, 200, 1e6, "%.0f m", ImGuiSliderFlags_Logarithmic);
  }
  slider("Detail normals", draw.detail, 0, 4, "%.1f");
}

void show_readings(const Readings& readings) {
  const FrameStats& stats = readings.stats;
  text_line(fmt::format("{} triangles, {} draw calls", stats.triangles, stats.draw_calls));
  text_line(fmt::format("{:.1f} frames a second{}", ImGui::GetIO().Framerate,
                        stats.settled ? "" : ", loading"));
  const std::string cache =
      fmt::format("cache {} of {}{}", size_in_words(stats.cache_bytes),
                  size_in_words(readings.cache_budget), stats.over_budget ? ", full" : "");
  ImGui::ProgressBar(static_cast<float>(stats.cache_bytes) /
                         static_cast<float>(std::max<uint64_t>(readings.cache_budget, 1)),
                     {-1, 0}, cache.c_str());
  text_line("Eye    " + place_in_words(readings.eye, readings.on_globe));
  if (readings.probe) {
    text_line("Cursor " + place_in_words(readings.probe->place, readings.on_globe));
    if (!readings.probe->material.empty()) text_line("       " + readings.probe->material);
    for (const std::string& property : readings.probe->feature) text_line("  " + property);
  } else {
    text_line("Cursor no ground");
  }
  for (const std::string& warning : readings.warnings) text_line("Warning: " + warning);
}

}  // namespace

void apply_shortcut(int key, Choices& choices) {
  DrawSettings& draw = choices.draw;
  if (key >= '1' && key <= '3') choices.travel = static_cast<Travel>(key - '1');
  if (key == 'F') draw.wireframe = !draw.wireframe;
  if (key == 'I') draw.imagery = !draw.imagery;
  if (key == 'L') draw.show = draw.show == Show::levels ? Show::lit : Show::levels;
  if (key == 'M') draw.seams = draw.seams == Seams::morph ? Seams::stitch : Seams::morph;
  if (key == 'C') choices.frozen = !choices.frozen;
  if (key == '[') draw.lod_factor = std::max(draw.lod_factor / 1.25, least_lod_factor);
  if (key == ']') draw.lod_factor = std::min(draw.lod_factor * 1.25, most_lod_factor);
  if (key == GLFW_KEY_TAB) choices.panel = !choices.panel;
}

void show_panel(Choices& choices, BrushTool& brush, const Readings& readings) {
  ImGui::SetNextWindowPos({8, 8}, ImGuiCond_FirstUseEver);
  ImGui::SetNextWindowSizeConstraints({310, 0}, {310, ImGui::GetIO().DisplaySize.y - 16});
  ImGui::SetNextWindowBgAlpha(0.8F);
  if (ImGui::Begin("talus (Tab hides)", nullptr, ImGuiWindowFlags_AlwaysAutoResize)) {
    ImGui::PushItemWidth(180);
    radio_buttons(choices.travel, std::array{"fly (1)", "orbit (2)", "walk (3)"});
    if (section("Detail", true)) show_detail_choices(choices);
    if (section("Layers", true)) show_layer_choices(choices.draw);
    brush.show_choices();
    if (section("Light", false)) show_light_choices(choices.draw);
    if (section("Keys", false)) {
      text_line(
          "W A S D move, Q and E sink and rise, Shift hurries. Drag to turn. The wheel sets the "
          "speed, or an orbit's distance. R goes back to the start. Ctrl+Z undoes a stroke of the "
          "brush, Ctrl+Y redoes it and Ctrl+S saves. Esc closes.");
    }
    ImGui::Separator();
    show_readings(readings);
    ImGui::PopItemWidth();
  }
  ImGui::End();
}

void show_line(glm::dvec2 from, glm::dvec2 to) {
  const auto point = [](glm::vec2 p) { return ImVec2(p.x, p.y); };
  ImGui::GetBackgroundDrawList()->AddLine(point(from), point(to), IM_COL32(255, 235, 120, 255), 2);
}

}  // namespace talus::viewer
