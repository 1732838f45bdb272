#pragma once

#include <memory>
#include <optional>
#include <string>

#include "vectors/servers/service.h"

/// How talus tells what is at an address.
namespace talus::servers {

enum class AddressKind : uint8_t {
  wfs,
  ogc_api,
  arcgis,
  /// Only its answer can tell: a script, an API, or JSON with parameters.
  unknown,
  /// A file with parameters in its address, such as a signature.
  signed_file,
  plain_file,
};

struct FeatureAddress {
  AddressKind kind;
  WebAddress address;
};

/// Nothing if `source` is not an http or https URL, with or without a prefix such as "WFS:".
[[nodiscard]] std::optional<FeatureAddress> parse_feature_address(const std::string& source);

/// Null if the address's kind is not that of a service.
[[nodiscard]] std::unique_ptr<Service> open_service(const FeatureAddress& given);

/// The service that gave `reply`, or null if that is a whole file. Throws a Refusal if it is
/// an error or a web page.
[[nodiscard]] std::unique_ptr<Service> service_behind(const WebAddress& address,
                                                      const WebReply& reply);

/// A name for a whole file, with the ending that its format is known by.
[[nodiscard]] std::string file_name_for(const FeatureAddress& given, const WebReply& reply);

}  // namespace talus::servers
