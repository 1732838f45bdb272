#include "vectors/feature_server.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>
#include <unordered_set>

#include "core/fail.h"
#include "core/hash.h"
#include "core/nearest_name.h"
#include "core/text.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/watched_files.h"
#include "vectors/ogr_support.h"

namespace talus {
namespace {

constexpr int server_attempts = 3;

std::string server_connection(const std::string& path) {
  const std::string lower = lower_case(path);
  if (lower.starts_with("wfs:") || lower.starts_with("oapif:")) return path;
  if (!lower.starts_with("http://") && !lower.starts_with("https://")) return {};
  const std::string address = lower.substr(0, lower.find('?'));
  if (lower.find("service=wfs") != std::string::npos || address.ends_with("/wfs")) {
    return "WFS:" + path;
  }
  return address.find("/collections") != std::string::npos ? "OAPIF:" + path : "";
}

uint64_t request_id(const std::string& connection, const VectorOptions& options) {
  std::string request = connection;
  for (const std::string& layer : options.layers) request += "\n" + layer;
  if (const auto& area = options.area) {
    request += fmt::format("\n{} {} {} {}\n{}\n{}", area->low.x, area->low.y, area->high.x,
                           area->high.y, options.target_crs, options.source_crs);
  }
  return hash_text(request);
}

// GDAL takes a short page for the last one, so a page must be no longer than the server allows.
std::optional<int> wfs_page_limit(GDALDatasetH dataset) {
  OGRLayerH layer = GDALDatasetGetLayerByName(dataset, "WFSGetCapabilities");
  const OgrFeature feature(layer != nullptr ? OGR_L_GetNextFeature(layer) : nullptr);
  if (!feature) return std::nullopt;
  const std::string text = OGR_F_GetFieldAsString(feature.get(), 0);
  constexpr std::string_view tag = "DefaultValue>";
  const size_t start = text.find(tag, text.find("\"CountDefault\""));
  if (start == std::string::npos) return std::nullopt;
  const size_t first = start + tag.size();
  const double limit =
      attribute_number(text.substr(first, text.find('<', first) - first)).value_or(0);
  return limit >= 1 && limit < 1e9 ? std::optional(static_cast<int>(limit)) : std::nullopt;
}

/// One attempt at copying a server's features to a file.
class ServerDownload {
 public:
  ServerDownload(std::string connection, const VectorOptions& options)
      : connection_(std::move(connection)),
        options_(options),
        is_wfs_(lower_case(connection_).starts_with("wfs:")),
        page_size_(std::max(options.page_size, 1)) {
    settings_.set("GDAL_HTTP_MAX_RETRY", "2");
    settings_.set("GDAL_HTTP_RETRY_DELAY", "0.25");
    settings_.set("GDAL_HTTP_CONNECTTIMEOUT", "20");
    settings_.set("GDAL_HTTP_TIMEOUT", "300");
    // A streamed reply that breaks off looks like a whole one.
    settings_.set("OGR_WFS_USE_STREAMING", "NO");
    // Schemas named in replies may be on any host; the server describes its own layers.
    settings_.set("GML_DOWNLOAD_WFS_SCHEMA", "NO");
    settings_.leave_out_dates();
  }

  void copy_to(const std::filesystem::path& file) {
    connect();
    if (const auto limit = is_wfs_ ? wfs_page_limit(server_.get()) : std::nullopt;
        limit && *limit < page_size_) {
      page_size_ = *limit;
      connect();
    }
    const GdalOutput output(file, file.string());
    OgrDataset copy(
        GDALCreate(GDALGetDriverByName("GPKG"), output.name(), 0, 0, 0, GDT_Unknown, nullptr));
    if (!copy) fail("{}: cannot be written: {}.", file.string(), session_.error());
    GDALDatasetStartTransaction(copy.get(), FALSE);
    try {
      for (OGRLayerH layer : chosen_layers()) copy_layer(layer, copy.get());
    } catch (const ServerFault&) {
      output.check();
      throw;
    }
    if (GDALDatasetCommitTransaction(copy.get()) != OGRERR_NONE) {
      fail("{}: cannot be written: {}.", file.string(), session_.error());
    }
    copy.reset();
    output.check();
  }

 private:
  void connect() {
    settings_.set("OGR_WFS_PAGE_SIZE", std::to_string(page_size_));
    const std::string page = fmt::format("PAGE_SIZE={}", page_size_);
    const char* const open_options[] = {is_wfs_ ? nullptr : page.c_str(), nullptr};
    server_.reset(GDALOpenEx(connection_.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr,
                             open_options, nullptr));
    if (!server_) throw ServerFault(session_.error());
  }

  [[nodiscard]] std::vector<OGRLayerH> chosen_layers() const {
    std::vector<OGRLayerH> all;
    std::vector<std::string> names;
    for (int i = 0; i < GDALDatasetGetLayerCount(server_.get()); ++i) {
      all.push_back(GDALDatasetGetLayer(server_.get(), i));
      names.emplace_back(OGR_L_GetName(all.back()));
    }
    if (all.empty()) throw ServerFault("it offers no layers");
    if (options_.layers.empty()) return all;
    std::vector<OGRLayerH> chosen;
    for (const std::string& wanted : options_.layers) {
      OGRLayerH layer = all[find_layer_name(names, wanted, connection_)];
      if (std::ranges::count(chosen, layer) == 0) chosen.push_back(layer);
    }
    return chosen;
  }

  static OGRLayerH create_like(OGRLayerH layer, GDALDatasetH copy) {
    const char* const options[] = {"FID=talus_row", "GEOMETRY_NAME=talus_geometry", nullptr};
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    OGRLayerH made = GDALDatasetCreateLayer(copy, OGR_L_GetName(layer), OGR_L_GetSpatialRef(layer),
                                            wkbUnknown, options);
    for (int i = 0; made != nullptr && i < OGR_FD_GetFieldCount(definition); ++i) {
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
      OGRFieldDefnH plain = OGR_Fld_Create(OGR_Fld_GetNameRef(field), OGR_Fld_GetType(field));
      OGR_Fld_SetSubType(plain, OGR_Fld_GetSubType(field));
      OGR_L_CreateField(made, plain, TRUE);
      OGR_Fld_Destroy(plain);
    }
    return made;
  }

  void copy_layer(OGRLayerH layer, GDALDatasetH copy) const {
    const std::string crs =
        options_.source_crs.empty() ? ogr_layer_crs(layer) : options_.source_crs;
    if (const auto area = area_in_source(options_.area, options_.target_crs, crs)) {
      OGR_L_SetSpatialFilterRect(layer, area->low.x, area->low.y, area->high.x, area->high.y);
    }
    // Failures while GDAL probes for optional parts of the protocol do not matter.
    OGRLayerH made = create_like(layer, copy);
    if (made == nullptr) throw ServerFault(session_.error());
    const GdalSession reading;
    std::unordered_set<std::string> seen;
    int repeats = 0;
    while (const OgrFeature feature{OGR_L_GetNextFeature(layer)}) {
      const int id = OGR_F_GetFieldIndex(feature.get(), "gml_id");
      if (id >= 0 && OGR_F_IsFieldSetAndNotNull(feature.get(), id) != 0 &&
          !seen.insert(OGR_F_GetFieldAsString(feature.get(), id)).second) {
        if (++repeats > page_size_) throw ServerFault("it sends the same page again and again");
        continue;
      }
      const OgrFeature row(OGR_F_Create(OGR_L_GetLayerDefn(made)));
      OGR_F_SetFrom(row.get(), feature.get(), TRUE);
      if (OGR_L_CreateFeature(made, row.get()) != OGRERR_NONE) throw ServerFault(reading.error());
    }
    if (reading.failed()) throw ServerFault(reading.error());
  }

  GdalSession session_;
  OgrSettings settings_;
  std::string connection_;
  const VectorOptions& options_;
  bool is_wfs_;
  int page_size_;
  OgrDataset server_;
};

void copy_with_retries(const std::string& server, const VectorOptions& options,
                       const std::filesystem::path& file) {
  for (int attempt = 1;; ++attempt) {
    try {
      return ServerDownload(server_connection(server), options).copy_to(file);
    } catch (const ServerFault& fault) {
      std::filesystem::remove(file);
      if (attempt == server_attempts) {
        throw ServerFault(fmt::format("{}: the server failed {} times: {:.300}. Try again later.",
                                      server, attempt, fault.what()));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(250 * attempt));
    }
  }
}

}  // namespace

bool is_feature_server(const std::string& path) { return !server_connection(path).empty(); }

ServerCopy fetch_features(const std::string& server, const VectorOptions& options,
                          Summary& summary) {
  record_server(server);
  const auto entry = std::make_shared<cache::Entry>(cache::Kind::features,
                                                    request_id(server_connection(server), options));
  const std::filesystem::path file = entry->folder() / "features.gpkg";
  const auto fetch = [&](const std::filesystem::path& part) {
    copy_with_retries(server, options, part);
    return true;
  };
  update_copy(server, file, options.asking, fetch, summary);
  return {file.string(), entry};
}

size_t find_layer_name(std::span<const std::string> names, const std::string& wanted,
                       const std::string& source) {
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    found = std::ranges::find_if(names, [&](const std::string& name) {
      return lower_case(":" + name).ends_with(lower_case(":" + wanted));
    });
  }
  if (found == names.end()) {
    constexpr size_t most_listed = 12;
    const bool lists = names.size() > 1 && names.size() <= most_listed;
    fail("{}: has no layer {}. The nearest name is {}{}.", source, json_quoted(wanted),
         json_quoted(nearest_name(wanted, names)),
         lists ? fmt::format(", of {}", fmt::join(names, ", ")) : "");
  }
  return found - names.begin();
}

}  // namespace talus
