#include "vectors/vector_source.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "core/hash.h"
#include "core/nearest_name.h"
#include "core/progress.h"
#include "core/remarks.h"
#include "core/text.h"
#include "inputs/files/fingerprints.h"
#include "inputs/files/recording.h"
#include "inputs/text/decoder.h"
#include "vectors/feature_cleaner.h"
#include "vectors/feature_file.h"
#include "vectors/feature_server.h"
#include "vectors/ogr_support.h"

namespace talus {
namespace {

/// Tags that a filter may name although an extract happens to lack them.
const std::vector<std::string>& common_osm_keys() {
  static const std::vector<std::string> keys{
      "access",   "aerialway", "aeroway",   "amenity",   "area",         "barrier", "boundary",
      "bridge",   "building",  "covered",   "crop",      "ele",          "ford",    "height",
      "highway",  "historic",  "landcover", "landuse",   "lanes",        "layer",   "leaf_type",
      "leisure",  "man_made",  "military",  "name",      "natural",      "oneway",  "osm_id",
      "place",    "power",     "railway",   "ref",       "route",        "service", "shop",
      "sport",    "surface",   "tourism",   "tracktype", "tunnel",       "type",    "water",
      "waterway", "wetland",   "width",     "wood",      "area:highway", "indoor",  "location",
      "parking"};
  return keys;
}

bool has_name_in_any_case(std::span<const std::string> names, const std::string& name) {
  return std::ranges::any_of(
      names, [&](const std::string& other) { return lower_case(other) == lower_case(name); });
}

/// Throws an Error if `wanted` is not among `names`, but may be one of them that did not decode.
void check_names_decoded(const std::string& wanted, std::span<const std::string> names,
                         const std::string& source) {
  const auto is_beyond_ascii = [](unsigned char byte) { return byte >= 0x80; };
  if (std::ranges::none_of(wanted, is_beyond_ascii) || has_name_in_any_case(names, wanted)) return;
  for (const std::string& name : names) checked_text(name, source);
}

struct ChosenFile {
  std::string path;
  /// For messages.
  std::string name;
  std::vector<VectorLayer> layers;
  std::vector<size_t> chosen;
  /// Kept open only where it is the source's one file.
  std::shared_ptr<FeatureFile> open;
};

struct ReadCounts {
  int64_t seen = 0;
  int64_t of_kind = 0;
  int64_t matched = 0;
  int64_t delivered = 0;
  /// Whether a feature that is not wanted meets the area, which shows that the CRS is right.
  bool covers_area = false;
};

/// Throws an Error if one of the `used` attributes did not decode. Null stands for all.
void check_text(const Feature& feature, const std::vector<std::string>* used,
                const std::string& source) {
  const auto check = [&](const std::string& text) {
    if (!is_text(text)) checked_text(text, fmt::format("{}: feature {}", source, feature.id));
  };
  if (used == nullptr) check(feature.layer);
  if (used != nullptr && used->empty()) return;
  for (const Attribute& attribute : feature.attributes) {
    const auto* text = std::get_if<std::string>(&attribute.value);
    if (used == nullptr) check(attribute.name);
    if (text == nullptr || is_text(*text)) continue;
    if (used == nullptr || has_name_in_any_case(*used, attribute.name)) check(*text);
  }
}

/// Throws an Error if features that were taken as metres, and lie within `bounds`, are in degrees.
void refuse_degrees(const Box2& bounds, const std::string& source) {
  constexpr double smallest_drawing = 2;
  const Box2 globe{{-180, -90}, {180, 90}};
  const double size = std::max(bounds.size().x, bounds.size().y);
  if (bounds.empty() || size == 0 || size >= smallest_drawing || !globe.contains(bounds.low))
    return;
  fail(
      "{}: is in degrees, and the terrain has no CRS to move it to. Give the features in the "
      "terrain's own metres, or make the terrain again and name the CRS of its sources.",
      source);
}

}  // namespace

struct VectorSource::State {
  std::string path;
  VectorOptions options;
  AttributeFilter filter;
  std::vector<ChosenFile> files;
  std::vector<Field> fields;
  bool is_osm = false;
  /// Holds a server's answer in the cache.
  std::shared_ptr<const cache::Entry> copy;
  /// What finding the files had to say, and what opening them read.
  Summary remarks;
  Inputs opened_files;
  /// Every tag in an OpenStreetMap source, once it has been needed.
  std::optional<std::vector<std::string>> osm_keys;

  void open_files();
  void choose_layers();
  void add_fields(const VectorLayer& layer);
  [[nodiscard]] std::string crs_of(const VectorLayer& layer) const {
    return options.source_crs.empty() ? layer.crs : options.source_crs;
  }
  /// Whether the terrain has no CRS, so that coordinates are taken as they are.
  [[nodiscard]] bool is_unplaced() const {
    return options.assume_target_crs && options.target_crs.empty();
  }
  [[nodiscard]] std::string meant_crs_of(const VectorLayer& layer) const {
    return is_unplaced() && layer.crs_may_be_unmeant ? options.source_crs : crs_of(layer);
  }
  [[nodiscard]] std::shared_ptr<FeatureFile> reader(const ChosenFile& file) const {
    return file.open ? file.open : open_feature_file(file.path, file.name, options.encoding);
  }
  [[nodiscard]] const std::vector<std::string>& all_osm_keys();
  [[nodiscard]] bool keep_wanted_kinds(Feature& feature) const;
  void read_file(const ChosenFile& file, const std::function<void(Feature&)>& visit,
                 const std::function<void(double)>& report, ReadCounts& counts,
                 Summary& summary) const;
  [[nodiscard]] std::string why_nothing(const ReadCounts& counts) const;
};

void VectorSource::State::open_files() {
  std::vector<std::string> paths;
  if (!is_fetched_whole(path)) paths = list_feature_files(path, remarks);
  // An address with a file's ending may yet give its features page by page.
  if (paths.empty() || (paths[0] == "/vsicurl/" + path && may_be_one_page(paths[0]))) {
    ServerCopy fetched = fetch_features(path, options, remarks);
    paths = std::move(fetched.files);
    copy = std::move(fetched.entry);
    if (fetched.is_decoded) options.encoding.clear();
  }
  const InputLog log;
  for (const std::string& file : paths) {
    std::string name = paths.size() == 1 || copy ? path : file.substr(file.find(path));
    // GDAL puts a zip in braces if it is inside another, or at a URL.
    for (size_t at = 0; (at = name.find("}/", path.size())) != std::string::npos;)
      name.erase(at, 1);
    warn_of_saved_page(file, name, remarks);
    const std::shared_ptr<FeatureFile> opened = open_feature_file(file, name, options.encoding);
    is_osm |= opened->is_openstreetmap();
    files.push_back({file, name, opened->layers(), {}, paths.size() == 1 ? opened : nullptr});
  }
  opened_files = log.inputs();
}

void VectorSource::State::choose_layers() {
  std::vector<std::string> names;
  for (const ChosenFile& file : files) {
    for (const VectorLayer& layer : file.layers) names.push_back(layer.name);
  }
  std::set<std::string> wanted;
  for (const std::string& name : options.layers) {
    check_names_decoded(name, names, path);
    wanted.insert(names[find_layer_name(names, name, path)]);
  }
  for (ChosenFile& file : files) {
    for (size_t i = 0; i < file.layers.size(); ++i) {
      const VectorLayer& layer = file.layers[i];
      if (!wanted.empty() && !wanted.contains(layer.name)) continue;
      if (crs_of(layer).empty() && !options.target_crs.empty() && !options.assume_target_crs) {
        fail("{}: layer {} declares no CRS. Name it with --source-crs, as in EPSG:4326.", file.name,
             json_quoted(layer.name));
      }
      file.chosen.push_back(i);
      add_fields(layer);
    }
  }
  std::erase_if(files, [](const ChosenFile& file) { return file.chosen.empty(); });
}

void VectorSource::State::add_fields(const VectorLayer& layer) {
  for (const Field& field : layer.fields) {
    if (!options.used_fields) checked_text(field.name, path);
    const auto known = std::ranges::find(fields, field.name, &Field::name);
    if (known == fields.end()) {
      fields.push_back(field);
    } else {
      known->type = std::max(known->type, field.type);
    }
  }
}

const std::vector<std::string>& VectorSource::State::all_osm_keys() {
  if (osm_keys) return *osm_keys;
  std::set<std::string> keys(common_osm_keys().begin(), common_osm_keys().end());
  for (const ChosenFile& file : files) {
    std::vector<LayerRequest> requests;
    requests.reserve(file.chosen.size());
    for (const size_t layer : file.chosen) requests.push_back({layer});
    reader(file)->read(requests, [&](const RawFeature& raw) {
      for (const Attribute& attribute : raw.feature.attributes) keys.insert(attribute.name);
    });
  }
  return osm_keys.emplace(keys.begin(), keys.end());
}

// False if the feature had only other kinds.
bool VectorSource::State::keep_wanted_kinds(Feature& feature) const {
  if (!feature.has_geometry()) return true;
  if (!options.points) feature.points.clear();
  if (!options.lines) feature.lines.clear();
  if (!options.line_heights) feature.line_heights.clear();
  if (!options.polygons) feature.polygons.clear();
  return feature.has_geometry();
}

void VectorSource::State::read_file(const ChosenFile& file,
                                    const std::function<void(Feature&)>& visit,
                                    const std::function<void(double)>& report, ReadCounts& counts,
                                    Summary& summary) const {
  std::vector<LayerRequest> requests;
  std::vector<FeatureCleaner> cleaners;
  bool may_be_degrees = false;
  for (const size_t index : file.chosen) {
    const VectorLayer& layer = file.layers[index];
    const std::string crs = is_unplaced() ? "" : crs_of(layer);
    if (is_unplaced() && options.area && !crs_of(layer).empty()) {
      may_be_degrees |= describe_crs(crs_of(layer)).geographic;
      summary.note("the terrain has no CRS, so the features' coordinates were taken as they are");
    }
    if (crs.empty() && !options.target_crs.empty()) {
      summary.note(fmt::format(
          "{}: declares no CRS, so it is taken to be in the terrain's. --source-crs names another.",
          file.name));
    }
    const std::optional<Box2> area = area_in_source(options.area, options.target_crs, crs);
    requests.push_back({index, area});
    warn_of_guessed_shift(crs, options.target_crs, file.name, summary);
    cleaners.emplace_back(
        FeatureCleaner::Setup{file.name, crs, options.target_crs, options.area, area});
  }
  const std::shared_ptr<FeatureFile> opened = reader(file);
  FeatureTally tally(opened->is_openstreetmap());
  Box2 bounds;
  opened->read(requests, [&](RawFeature& raw) {
    constexpr int report_every = 256;
    if (counts.seen++ % report_every == 0) report(raw.done);
    Feature& feature = raw.feature;
    if (may_be_degrees) bounds.add(feature.bounds());
    const std::optional<Box2>& area = requests[raw.request].area;
    const bool shows_cover = area && !counts.covers_area && area->intersects(feature.bounds());
    const bool is_of_kind = keep_wanted_kinds(feature);
    counts.of_kind += is_of_kind ? 1 : 0;
    if (is_of_kind) check_text(feature, &filter.fields(), file.name);
    if (!is_of_kind || !filter.matches(feature)) {
      counts.covers_area |= shows_cover;
      return;
    }
    ++counts.matched;
    if (!cleaners[raw.request].clean(feature, tally)) return;
    check_text(feature, options.used_fields ? &*options.used_fields : nullptr, file.name);
    ++counts.delivered;
    visit(feature);
  });
  refuse_degrees(bounds, file.name);
  tally.report(file.name, file.chosen.size() > 1, summary);
}

std::string VectorSource::State::why_nothing(const ReadCounts& counts) const {
  if (counts.seen > 0 && counts.of_kind == 0) {
    std::string kinds = options.points ? " or points" : "";
    kinds += options.lines ? " or lines" : "";
    kinds += options.polygons ? " or polygons" : "";
    return "has no" + kinds.erase(0, 3);
  }
  if (counts.of_kind > 0 && counts.matched == 0) {
    return "no feature matches the filter " + json_quoted(filter.text());
  }
  if (!options.area) return "has no usable features";
  return fmt::format(
      "its features miss the terrain ({:.8g}, {:.8g} to {:.8g}, {:.8g}). Check its CRS "
      "(--source-crs), and that east comes before north",
      options.area->low.x, options.area->low.y, options.area->high.x, options.area->high.y);
}

VectorSource::VectorSource(std::string path, VectorOptions options)
    : state_(std::make_unique<State>()) {
  state_->path = std::move(path);
  state_->options = std::move(options);
  state_->filter = AttributeFilter(state_->options.filter);
  state_->options.source_crs = read_crs_option(state_->options.source_crs);
  if (!state_->options.source_crs.empty()) std::ignore = describe_crs(state_->options.source_crs);
  check_encoding(state_->options.encoding);
  state_->open_files();
  state_->choose_layers();
  check_fields(state_->filter.fields());
}

VectorSource::VectorSource(VectorSource&&) noexcept = default;
VectorSource& VectorSource::operator=(VectorSource&&) noexcept = default;
VectorSource::~VectorSource() = default;

const std::string& VectorSource::path() const { return state_->path; }
const std::vector<Field>& VectorSource::fields() const { return state_->fields; }
bool VectorSource::is_openstreetmap() const { return state_->is_osm; }

std::vector<std::string> VectorSource::layers() const {
  std::vector<std::string> names;
  for (const ChosenFile& file : state_->files) {
    for (const size_t index : file.chosen) {
      const std::string& name = file.layers[index].name;
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string VectorSource::source_crs() const {
  const ChosenFile& first = state_->files.front();
  return state_->meant_crs_of(first.layers[first.chosen.front()]);
}

std::string VectorSource::fingerprint() const {
  const VectorOptions& options = state_->options;
  const Box2 area = options.area.value_or(Box2{});
  std::string text =
      fmt::format("{}\n{}\n{}\n{} {} {} {}\n{} {} {}", options.filter, options.source_crs,
                  options.target_crs, area.low.x, area.low.y, area.high.x, area.high.y,
                  options.points, options.lines, options.polygons);
  text += options.encoding + fingerprint_of(state_->opened_files);
  for (const ChosenFile& file : state_->files) {
    text += "\n" + std::filesystem::path(file.path).filename().string();
    for (const size_t index : file.chosen) text += "\n" + file.layers[index].name;
  }
  return fmt::format("{:016x}", hash_text(text));
}

void VectorSource::check_fields(std::span<const std::string> names) const {
  std::vector<std::string> valid;
  if (state_->is_osm) valid = common_osm_keys();
  for (const Field& field : state_->fields) valid.push_back(field.name);
  for (const std::string& name : names) {
    if (has_name_in_any_case(valid, name)) continue;
    check_names_decoded(name, valid, path());
    if (valid.empty()) fail("{}: has no field {}, nor any other.", path(), json_quoted(name));
    const std::string nearest = nearest_name(name, valid);
    if (state_->is_osm) {
      const bool is_slip = name_distance(name, nearest) <= (name.size() > 5 ? 2U : 1U);
      if (!is_slip || has_name_in_any_case(state_->all_osm_keys(), name)) continue;
    }
    fail("{}: has no field {}. The nearest name is {}.", path(), json_quoted(name),
         json_quoted(nearest));
  }
}

void VectorSource::read(const std::function<void(Feature&)>& visit, Summary& summary,
                        const RunOptions& run) {
  const auto file_count = static_cast<double>(state_->files.size());
  Progress progress(run, "reading features", file_count);
  ReadCounts counts;
  for (const ChosenFile& file : state_->files) {
    double reported = 0;
    const auto report = [&](double done) {
      done = std::clamp(done, reported, 1.0);
      progress.advance(done - reported);
      reported = done;
    };
    state_->read_file(file, visit, report, counts, summary);
    report(1);
  }
  pass_on_remarks(state_->remarks, summary);
  if (counts.delivered == 0 && counts.matched > 0 && counts.covers_area) {
    summary.note(path() + ": none of the chosen features lies on the terrain.");
  } else if (counts.delivered == 0) {
    summary.warn(fmt::format("{}: {}.", path(), state_->why_nothing(counts)));
  }
}

std::vector<Feature> VectorSource::read_all(Summary& summary, const RunOptions& run) {
  std::vector<Feature> features;
  read([&](Feature& feature) { features.push_back(std::move(feature)); }, summary, run);
  return features;
}

}  // namespace talus
