#include "sources/mesh/survey_cache.h"

#include <fmt/core.h>

#include "core/cache.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "inputs/files/fingerprints.h"
#include "inputs/files/recording.h"
#include "sources/mesh/mesh_input.h"
#include "talus/core/error.h"
#include "talus/core/version.h"

namespace talus {
namespace {

/// Raise this when a reader's results, or what is kept below, change.
constexpr int survey_version = 9;
/// Smaller files are read about as quickly as their surveys.
constexpr uint64_t least_cached_bytes = uint64_t{1} << 19;

template <class T>
concept PlainValue = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, glm::dvec2> ||
                     std::same_as<T, glm::dvec3> || std::same_as<T, glm::dmat3> ||
                     std::same_as<T, glm::dmat4> || std::same_as<T, Box3>;

/// Writes or reads a survey: one list of its parts serves both ways.
class SurveyCodec {
 public:
  SurveyCodec() = default;
  explicit SurveyCodec(ByteView bytes) : in_(ByteReader(bytes)) {}

  [[nodiscard]] Bytes take() { return out_.take(); }

  template <class... Parts>
  void all(Parts&... parts) {
    (one(parts), ...);
  }

 private:
  template <PlainValue T>
  void one(T& value) {
    if (in_) {
      value = in_->get<T>("a survey");
    } else {
      out_.put(value);
    }
  }
  template <class List>
  void items(List& list) {
    uint64_t size = list.size();
    one(size);
    list.resize(size);
    for (auto& item : list) one(item);
  }
  void one(std::string& text) { items(text); }
  template <class T>
  void one(std::vector<T>& list) {
    items(list);
  }
  template <class A, class B>
  void one(std::pair<A, B>& pair) {
    all(pair.first, pair.second);
  }
  template <class Key, class T>
  void one(std::map<Key, T>& map) {
    std::vector<std::pair<Key, T>> list(map.begin(), map.end());
    items(list);
    map = {list.begin(), list.end()};
  }
  template <class T>
  void one(std::optional<T>& value) {
    bool is_set = value.has_value();
    one(is_set);
    if (is_set) one(value ? *value : value.emplace());
  }
  /// Readers only count, note and warn.
  void one(Summary& summary) {
    std::vector<std::pair<std::string, double>> counts;
    for (const Summary::Fact& fact : summary.facts())
      counts.emplace_back(fact.key, summary.number(fact.key));
    std::vector<std::string> notes = summary.notes();
    std::vector<std::string> warnings = summary.warnings();
    all(counts, notes, warnings);
    for (const auto& [key, count] : counts) summary.set(key, static_cast<int64_t>(count));
    for (const std::string& text : notes) summary.note(text);
    for (const std::string& text : warnings) summary.warn(text);
  }
  void one(Input& i) { all(i.kind, i.path); }
  void one(Material& m) { all(m.name, m.texture, m.colour); }
  void one(MeshName& n) { all(n.kind, n.name, n.triangles, n.taken); }
  void one(SceneryNode& n) { all(n.file, n.line, n.included_from); }
  void one(SurveyedMesh::MaterialUse& u) { all(u.triangles, u.mapped_area, u.texture_area); }
  void one(MeshPlacement& p) {
    all(p.crs, p.geographic, p.crs_metres, p.y_up, p.turn, p.to_earth, p.scale, p.shift, p.metres,
        p.side_files, p.own_offset);
  }
  void one(MeshFile& f) {
    all(f.format, f.bounds, f.triangles, f.area, f.mean_edge, f.longest_edge);
  }
  void one(MeshDeclaration& d) {
    all(d.format, d.crs, d.datum, d.unit, d.height_unit, d.up, d.origin, d.single_precision,
        d.centre, d.is_centre_on_map);
  }
  void one(MeshFindings& f) {
    all(f.declared, f.material_names, f.materials, f.names, f.nodes, f.dropped, f.summary);
  }
  void one(DroppedFaces& d) { all(d.excluded, d.hidden, d.placed, d.without_position); }
  void one(SurveyedMesh& m) {
    all(m.file, m.placement, m.left_out, m.remarks, m.findings, m.uses, m.facing);
    for (int64_t& count : m.size_classes) one(count);
  }

  std::optional<ByteReader> in_;
  ByteWriter out_;
};

/// Changes with the files that a survey read, and with any that it might find if it looked again.
std::string version_of(const Inputs& inputs) {
  std::string text = fingerprint_of(inputs);
  for (const auto& [input, state] : inputs) {
    if (input.kind == Input::Kind::search) text += state.stamp;
  }
  return text;
}

std::string placement_key(const std::optional<MeshPlacement>& placement,
                          const std::string& target_crs) {
  if (!placement) return "";
  std::string text = placement->reprojection ? placement->crs + target_crs : "";
  for (int i = 0; i < 3; ++i)
    text += fmt::format("\n{} {}", placement->scale[i], placement->shift[i]);
  if (placement->to_earth) text += "\nEarth-centred";
  return text;
}

/// A record is the digest of what follows, the inputs, their version, and the survey.
bool recall_survey(uint64_t id, SurveyedMesh& mesh) {
  const Bytes bytes = cache::recall(cache::Kind::mesh_surveys, id).value_or(Bytes());
  const std::string_view digest = text_of(bytes).substr(0, 16);
  const ByteView body = ByteView(bytes).subspan(digest.size());
  if (digest != short_digest(text_of(body))) return false;
  SurveyedMesh recalled{.file = mesh.file, .options = mesh.options, .placement = mesh.placement};
  std::vector<Input> opened;
  std::string version;
  SurveyCodec(body).all(opened, version, recalled);
  const InputLog log;
  for (const Input& input : opened) record_input(input);
  if (version != version_of(log.inputs())) return false;
  mesh = std::move(recalled);
  mesh.files_fingerprint = fingerprint_of(log.inputs());
  return true;
}

void keep_survey(uint64_t id, const Inputs& inputs, SurveyedMesh& mesh) {
  std::vector<Input> opened;
  for (const auto& [input, state] : inputs) opened.push_back(input);
  std::string version = version_of(inputs);
  SurveyCodec codec;
  codec.all(opened, version, mesh);
  const std::string body(text_of(codec.take()));
  cache::remember(cache::Kind::mesh_surveys, id, bytes_of(short_digest(body) + body));
}

}  // namespace

std::string short_digest(std::string_view text) { return fmt::format("{:016x}", hash_text(text)); }

std::string reading_key(const SurveyedMesh& mesh, const std::string& target_crs) {
  // The name tells apart the files of one zip.
  // The count tells a reading from that of an earlier version, which took hidden faces.
  const int64_t hidden = mesh.findings.dropped.hidden;
  return file_name_of(mesh.file.source.path) + mesh.files_fingerprint +
         tile_choices_text(mesh.options) + placement_key(mesh.placement, target_crs) +
         (hidden > 0 ? fmt::format("\n{} hidden", hidden) : "");
}

void survey_or_recall(SurveyedMesh& mesh, const std::string& shared_crs,
                      const std::string& target_crs) {
  if (mesh.surface || mesh.file.source.is_table) return survey_mesh(mesh, shared_crs);
  const std::string& path = mesh.file.source.path;
  std::error_code not_on_disk;
  const uint64_t size = std::filesystem::file_size(path, not_on_disk);
  const bool is_kept = !not_on_disk && size >= least_cached_bytes;
  const uint64_t id = hash_text(fmt::format("{} {}\n{}\n{}\n{}\n{}{}", version(), survey_version,
                                            path, std::filesystem::absolute(path).string(),
                                            shared_crs, tile_choices_text(mesh.options),
                                            placement_key(mesh.placement, target_crs)));
  if (is_kept && recall_survey(id, mesh)) return;
  const InputLog log;
  survey_mesh(mesh, shared_crs);
  mesh.files_fingerprint = fingerprint_of(log.inputs());
  if (is_kept) keep_survey(id, log.inputs(), mesh);
}

}  // namespace talus
