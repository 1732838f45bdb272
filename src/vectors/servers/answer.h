#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inputs/files/cached_copy.h"
#include "inputs/files/web_address.h"
#include "inputs/files/web_request.h"

/// What feature servers send, whatever their protocol.
namespace talus::servers {

/// The server turned a request down, or sent nonsense. Another request may do better.
class Refusal : public ServerFault {
 public:
  using ServerFault::ServerFault;
};

/// One feature, as the server wrote it.
struct Member {
  std::string text;
  /// Empty if it has none.
  std::string id;
  /// A hash of all but the id, which some servers make up anew for each answer.
  uint64_t contents = 0;
  /// A hash of its geometry alone.
  uint64_t shape = 0;
};

/// What makes a file of any number of members.
struct Envelope {
  enum class Format : uint8_t { geojson, esri_json, gml };

  Format format = Format::geojson;
  std::string opening;
  std::string separator;
  std::string closing;
  /// For GML: whether it has an srsName anywhere.
  bool names_crs = false;
};

struct Page {
  std::vector<Member> members;
  Envelope envelope;
  /// The server's count of the features on all pages.
  std::optional<int64_t> total;
  /// ArcGIS's exceededTransferLimit.
  bool is_cut = false;
  /// The link to the next page, or empty.
  std::string next;
};

/// The answer to a request, which is repeated while its fault may pass. Throws a Refusal if the
/// status blames the request, and a ServerFault for any other failure.
[[nodiscard]] WebReply fetch_answer(const WebAddress& address, bool wants_json,
                                    int attempts = WebRequest().attempts);

/// The body in UTF-8, from `encoding`, or else from the one that the answer declares.
[[nodiscard]] std::string text_of_answer(const WebReply& reply, const std::string& encoding = "");

/// Reads GML, GeoJSON or Esri's JSON. Throws a Refusal if the answer is an error, or is not whole.
[[nodiscard]] Page parse_page(const WebReply& reply, const std::string& encoding = "");
[[nodiscard]] Page parse_json_page(std::string_view answer);
[[nodiscard]] Page parse_gml_page(std::string_view answer);

/// The server's own words if the answer is a report of an error, and else empty.
[[nodiscard]] std::string reported_error(std::string_view answer);
[[nodiscard]] std::string reported_json_error(std::string_view answer);
[[nodiscard]] std::string reported_xml_error(std::string_view answer);

[[noreturn]] void refuse_for_report(const std::string& report);
/// `wanted` is what the answer should have been, as in "a list of layers".
[[noreturn]] void refuse_as_not(std::string_view answer, std::string_view wanted);

}  // namespace talus::servers
