#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vectors/servers/paging.h"
#include "vectors/vector_source.h"

namespace talus::servers {

/// What a server says of a layer, apart from its features.
struct LayerDescription {
  /// For features that name none.
  std::string crs;
  /// Whether GML in that CRS has north as its first coordinate.
  bool is_north_first = false;
  /// An XML schema, or empty.
  std::string schema;
};

/// A server, spoken to in its protocol. Every call may throw a ServerFault.
class Service {
 public:
  Service() = default;
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  virtual ~Service() = default;

  [[nodiscard]] virtual std::vector<std::string> layer_names() const = 0;
  /// The request for a layer's features, in the options' area if the server can be told of it.
  [[nodiscard]] virtual PagedQuery query(size_t layer, const VectorOptions& options) const = 0;
  [[nodiscard]] virtual LayerDescription describe(size_t /*layer*/) const { return {}; }
  virtual Completeness read(const PagedQuery& query, JoinedPages& pages) const {
    return read_pages(query, pages);
  }
};

/// Each asks the server which layers it has, unless the address names one.
[[nodiscard]] std::unique_ptr<Service> open_wfs(const WebAddress& address);
[[nodiscard]] std::unique_ptr<Service> open_ogc_api(const WebAddress& address);
[[nodiscard]] std::unique_ptr<Service> open_arcgis(const WebAddress& address);
/// Any address that gives pages of GeoJSON with links or a count, as OGC API does.
[[nodiscard]] std::unique_ptr<Service> open_linked_pages(const WebAddress& address);
/// Any address that answers as an ArcGIS query does.
[[nodiscard]] std::unique_ptr<Service> open_arcgis_query(const WebAddress& address);

}  // namespace talus::servers
