#include "viewer/window/brush_tool.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "talus/core/error.h"

namespace talus::viewer {
namespace {

/// Dabs come at a fixed rate, since a baked terrain would round much smaller ones away.
constexpr double dab_seconds = 0.05;
/// In radii, for each dab.
constexpr double dab_rise = 0.02;
constexpr size_t most_undo_steps = 200;
/// In the least radius, which is one sample. A larger dab would stall a frame.
constexpr double most_brush_samples = 256;

}  // namespace

BrushTool::BrushTool(const Scene& scene, const std::vector<std::string>& files, Summary& summary)
    : scene_(scene), summary_(summary), last_height_(scene.bounds().centre().z) {
  for (size_t i = 0; i < scene.terrains().size(); ++i) {
    const Terrain& terrain = scene.terrains()[i];
    if (terrain.surface() != Layer::height) continue;
    const TerrainEditor& editor = editors_.emplace_back(terrain);
    files_.emplace_back(terrain, i < files.size() ? files[i] : "");
    const glm::dvec2 spacing = editor.position({1, 1}) - editor.position({0, 0});
    const double finest = std::min(spacing.x, spacing.y);
    least_radius_ = editors_.size() == 1 ? finest : std::min(least_radius_, finest);
    for (const Material& layer : terrain.materials()) {
      if (std::ranges::count(layers_, layer.name) == 0) layers_.push_back(layer.name);
    }
  }
  radius_ = 10 * least_radius_;
}

template <class Action>
void BrushTool::warn_if_it_fails(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    if (std::ranges::count(summary_.warnings(), error.what()) == 0) summary_.warn(error.what());
  }
}

bool BrushTool::is_saved() const { return std::ranges::all_of(files_, &EditFile::is_saved); }

std::string BrushTool::title() const {
  return (is_active() ? fmt::format(", {}", tool_names.at(static_cast<size_t>(tool_))) : "") +
         (is_saved() ? "" : ", unsaved");
}

void BrushTool::take_keys(const Input& input) {
  if (editors_.empty()) return;
  for (const int key : input.commands) {
    if (key == 'S') save();
    if (key == 'Z' && !input.shift()) step_back(undo_, redo_);
    if (key == 'Y' || (key == 'Z' && input.shift())) step_back(redo_, undo_);
  }
  for (const int key : input.pressed) {
    if (key == '0') tool_ = Tool::none;
    if (key >= '4' && key <= '9') tool_ = static_cast<Tool>(key - '3');
    if (key == '-') radius_ = std::max(radius_ / 1.25, least_radius_);
    if (key == '=') radius_ = std::min(radius_ * 1.25, most_brush_samples * least_radius_);
    if (key == 'P' && !layers_.empty()) layer_ = (layer_ + 1) % layers_.size();
  }
}

BrushTool::Checkpoints BrushTool::checkpoints() const {
  Checkpoints all;
  for (const TerrainEditor& editor : editors_) all.push_back(editor.checkpoint());
  return all;
}

void BrushTool::step_back(std::deque<Checkpoints>& from, std::deque<Checkpoints>& to) {
  if (from.empty()) return;
  warn_if_it_fails([&] {
    Checkpoints now = checkpoints();
    for (size_t i = 0; i < editors_.size(); ++i) editors_[i].restore(from.back()[i]);
    to.push_back(std::move(now));
    from.pop_back();
  });
  stroke_has_changed_ = false;
}

void BrushTool::save() {
  for (EditFile& file : files_) {
    if (!file.is_saved()) warn_if_it_fails([&] { file.save(); });
  }
}

std::optional<glm::dvec3> BrushTool::target(const Ray& ray) const {
  if (const std::optional<RayHit> hit = ray_cast(scene_.terrains(), ray)) return hit->position;
  const double along = (last_height_ - ray.origin.z) / ray.direction.z;
  if (tool_ != Tool::hole || !(along > 0 && std::isfinite(along))) return std::nullopt;
  return ray.origin + along * ray.direction;
}

bool BrushTool::dab(TerrainEditor& editor, glm::dvec2 centre, bool reverse) const {
  const Brush brush{centre, radius_, 0.3};
  const uint64_t version = editor.version();
  const std::vector<Material>& layers = editor.terrain().materials();
  switch (tool_) {
    case Tool::raise:
    case Tool::lower:
      editor.raise(brush, ((tool_ == Tool::raise) != reverse ? dab_rise : -dab_rise) * radius_);
      break;
    case Tool::smooth:
      editor.smooth(brush);
      break;
    case Tool::crater:
      editor.dig({centre, radius_, 0.35 * radius_, 0.07 * radius_});
      break;
    case Tool::paint:
      // With no paint anywhere, the editor's error says how to get some.
      if (layers_.empty()) editor.paint(brush, 0);
      for (int layer = 0; layer < std::ssize(layers); ++layer) {
        if (layers[layer].name == layers_[layer_]) editor.paint(brush, layer, 0.6);
      }
      break;
    case Tool::hole:
      reverse ? editor.fill_hole(brush) : editor.cut_hole(brush);
      break;
    case Tool::none:
      break;
  }
  return editor.version() != version;
}

void BrushTool::stroke(const Input& input, const std::optional<Ray>& ray, double seconds) {
  if (!is_active() || !ray || !input.buttons[GLFW_MOUSE_BUTTON_LEFT]) {
    last_dab_.reset();
    stroke_has_changed_ = false;
    return;
  }
  if (last_dab_ && (tool_ == Tool::crater || seconds - *last_dab_ < dab_seconds)) return;
  last_dab_ = seconds;
  warn_if_it_fails([&] {
    const std::optional<glm::dvec3> place = target(*ray);
    if (!place) return;
    last_height_ = place->z;
    const Checkpoints before = checkpoints();
    for (TerrainEditor& editor : editors_) {
      if (!dab(editor, *place, input.shift()) || std::exchange(stroke_has_changed_, true)) continue;
      undo_.push_back(before);
      if (undo_.size() > most_undo_steps) undo_.pop_front();
      redo_.clear();
    }
  });
}

void BrushTool::show_choices() {
  if (editors_.empty() || !ImGui::CollapsingHeader("Brush", ImGuiTreeNodeFlags_DefaultOpen)) return;
  for (size_t i = 1; i < tool_names.size(); ++i) {
    if (i % 3 != 1) ImGui::SameLine(static_cast<float>(8 + 98 * ((i - 1) % 3)));
    const auto tool = static_cast<Tool>(i);
    if (ImGui::RadioButton(fmt::format("{} ({})", tool_names.at(i), i + 3).c_str(), tool_ == tool))
      tool_ = tool;
  }
  if (ImGui::RadioButton("none (0)", !is_active())) tool_ = Tool::none;
  for (const auto& [name, from, to] :
       {std::tuple("Undo", &undo_, &redo_), std::tuple("Redo", &redo_, &undo_)}) {
    ImGui::SameLine();
    if (ImGui::Button(name)) step_back(*from, *to);
  }
  ImGui::SameLine();
  if (ImGui::Button("Save")) save();
  if (is_active()) {
    const double most = most_brush_samples * least_radius_;
    ImGui::SliderScalar("Radius - =", ImGuiDataType_Double, &radius_, &least_radius_, &most,
                        "%.1f m", ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoInput);
    ImGui::TextWrapped("Drag with the right button to turn.%s",
                       tool_ == Tool::hole ? " Shift fills a hole." : "");
  }
  if (tool_ == Tool::paint && !layers_.empty()) {
    if (ImGui::Button("Next layer (P)")) layer_ = (layer_ + 1) % layers_.size();
    ImGui::SameLine();
    ImGui::TextUnformatted(layers_[layer_].c_str());
  }
  for (const EditFile& file : files_) {
    if (file.path().empty()) continue;
    ImGui::TextWrapped("%s %s", file.is_saved() ? "Edits:" : "Not yet in",
                       file.path().string().c_str());
  }
}

std::vector<glm::dvec2> BrushTool::outline(glm::dvec2 centre) const {
  constexpr int corners = 64;
  std::vector<glm::dvec2> points;
  for (int i = 0; i <= corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    points.push_back(centre + radius_ * glm::dvec2(std::cos(angle), std::sin(angle)));
  }
  return points;
}

std::string BrushTool::rescue() {
  std::string text;
  for (EditFile& file : files_) {
    const std::string where = file.rescue();
    text += (text.empty() || where.empty() ? "" : " ") + where;
  }
  return text;
}

void BrushTool::report() const {
  std::vector<std::string> paths;
  for (const EditFile& file : files_) {
    if (std::error_code absent; std::filesystem::exists(file.path(), absent))
      paths.push_back(file.path().string());
  }
  if (!paths.empty()) summary_.set("edits", std::move(paths));
}

}  // namespace talus::viewer
