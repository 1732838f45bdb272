#include "vectors/feature_server.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/nearest_name.h"
#include "core/text.h"
#include "inputs/files/recording.h"
#include "vectors/feature_file.h"
#include "vectors/servers/addresses.h"
#include "vectors/servers/layer_copies.h"
#include "vectors/servers/page_signs.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

constexpr const char* layers_file = "layers.gpkg";

uint64_t request_id(const std::string& source, const VectorOptions& options) {
  // Copies kept without this word were not checked against their servers' counts.
  std::string request = "whole\n" + source + "\n" + options.encoding;
  for (const std::string& layer : options.layers) request += "\n" + layer;
  if (const auto& area = options.area) {
    request += fmt::format("\n{} {} {} {}\n{}\n{}", area->low.x, area->low.y, area->high.x,
                           area->high.y, options.target_crs, options.source_crs);
  }
  return hash_text(request);
}

/// Copies the features at an address to a file.
class ServerDownload {
 public:
  ServerDownload(const std::string& source, const VectorOptions& options, Summary& summary)
      : source_(source),
        given_(servers::parse_feature_address(source).value()),
        options_(options),
        summary_(summary) {}

  /// Returns the name that the file needs.
  std::string copy_to(const fs::path& file) const {
    const GdalSession session;
    std::unique_ptr<servers::Service> service = servers::open_service(given_);
    if (!service) {
      const WebReply reply =
          servers::fetch_answer(given_.address, given_.kind == servers::AddressKind::unknown);
      service = servers::service_behind(given_.address, reply);
      if (!service) {
        write_file(file, bytes_of(reply.body));
        return servers::file_name_for(given_, reply);
      }
    }
    const std::vector<std::string> names = service->layer_names();
    servers::LayerCopies copies(file);
    for (const size_t layer : chosen_layers(names))
      copy_layer(*service, layer, names[layer], copies, file.parent_path());
    copies.finish();
    return layers_file;
  }

 private:
  [[nodiscard]] std::vector<size_t> chosen_layers(const std::vector<std::string>& names) const {
    if (names.empty()) throw ServerFault("the server offers no layers");
    std::vector<size_t> chosen;
    for (const std::string& wanted : options_.layers.empty() ? names : options_.layers) {
      const size_t layer = find_layer_name(names, wanted, source_);
      if (std::ranges::count(chosen, layer) == 0) chosen.push_back(layer);
    }
    return chosen;
  }

  void copy_layer(const servers::Service& service, size_t layer, const std::string& name,
                  servers::LayerCopies& copies, const fs::path& folder) const {
    servers::JoinedPages pages(folder);
    servers::PagedQuery query = service.query(layer, options_);
    query.encoding = options_.encoding;
    if (service.read(query, pages) == servers::Completeness::unchecked) {
      summary_.warn(fmt::format(
          "{}: the server cannot page, and has no count to rely on, so talus cannot check that the "
          "{} features of layer {} are all.",
          source_, pages.count(), name));
    }
    if (const auto size = size_given(); size && pages.count() > *size) {
      summary_.note(
          fmt::format("{}: the limit of {} in the address set only the size of a page, and all {} "
                      "features of layer {} were read.",
                      source_, *size, pages.count(), name));
    }
    const bool is_empty = pages.count() == 0;
    if (is_empty && options_.area) add_sample(service, layer, pages);
    copies.add(name, service.describe(layer), pages, is_empty);
  }

  [[nodiscard]] std::optional<int64_t> size_given() const {
    return servers::size_in_address(given_.address,
                                    {"count", "maxFeatures", "limit", "resultRecordCount"});
  }

  /// Filters may name a layer's fields although it has nothing in the area.
  static void add_sample(const servers::Service& service, size_t layer,
                         servers::JoinedPages& pages) {
    constexpr int64_t sample_size = 10;
    const servers::PagedQuery query = service.query(layer, {});
    try {
      const WebAddress address = query.address.with(query.size_key, sample_size);
      pages.add(servers::fetch_page(query, address));
    } catch (const servers::Refusal&) {
      pages.clear();
    }
  }

  const std::string& source_;
  servers::FeatureAddress given_;
  const VectorOptions& options_;
  Summary& summary_;
};

/// The one finished file in a cache entry, or else a name for it.
fs::path copy_in(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with('.') && name.find(".part.") == std::string::npos) return entry.path();
  }
  return folder / layers_file;
}

}  // namespace

bool is_feature_server(const std::string& path) {
  const auto given = servers::parse_feature_address(path);
  return given && given->kind != servers::AddressKind::plain_file &&
         given->kind != servers::AddressKind::signed_file;
}

bool is_fetched_whole(const std::string& path) {
  const auto given = servers::parse_feature_address(path);
  return given && given->kind != servers::AddressKind::plain_file;
}

bool may_be_one_page(const std::string& file) {
  return servers::page_sign_of_file(file) != servers::PageSign::none;
}

void warn_of_saved_page(const std::string& file, const std::string& name, Summary& summary) {
  if (servers::page_sign_of_file(file) != servers::PageSign::certain) return;
  summary.warn(name +
               ": says that it is only one page of a server's features. Give the server's address "
               "to get them all.");
}

ServerCopy fetch_features(const std::string& server, const VectorOptions& options,
                          Summary& summary) {
  record_server(server);
  const CancellableRequests cancellable(options.cancelled);
  const auto entry =
      std::make_shared<cache::Entry>(cache::Kind::features, request_id(server, options));
  const fs::path earlier = copy_in(entry->folder());
  fs::path file = earlier;
  const auto fetch = [&](const fs::path& part) {
    try {
      file.replace_filename(ServerDownload(server, options, summary).copy_to(part));
    } catch (const ServerFault& fault) {
      const WebAddress address = servers::parse_feature_address(server).value().address;
      throw ServerFault(fmt::format("{}: {}.", server, address.without_secrets(fault.what())));
    }
    return true;
  };
  update_copy(server, earlier, options.asking, fetch, summary);
  // This fails only where another run has done it already.
  if (std::error_code done; file != earlier) fs::rename(earlier, file, done);
  return {list_feature_files(file.string(), summary), entry, file.filename() == layers_file};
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
