#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace talus {

struct WebRequest {
  std::string url;
  /// Lines that each end in "\r\n".
  std::string headers;
  /// How often to ask, while the fault is one that may pass.
  int attempts = 5;
  /// The transfer is ended after this many bytes.
  uint64_t most_bytes = uint64_t{2} << 30;
};

struct WebReply {
  /// Why there is no good answer, as in "the server answered 404 (not found)". Else empty.
  std::string fault;
  /// The HTTP status if it is 400 or more, and else zero.
  int error_status = 0;
  std::string body;
  /// In lower case.
  std::string content_type;
  /// The address that a Link header gives for the next page, or empty.
  std::string next;
  bool is_range = false;
  /// Whether there was more than the request's `most_bytes`. That is no fault.
  bool is_cut = false;
};

/// While this lives, its thread's requests throw Cancelled once `cancelled` returns true.
class CancellableRequests {
 public:
  /// `cancelled` may be empty, and must outlive this.
  explicit CancellableRequests(const std::function<bool()>& cancelled);
  CancellableRequests(const CancellableRequests&) = delete;
  CancellableRequests& operator=(const CancellableRequests&) = delete;
  ~CancellableRequests();

 private:
  const std::function<bool()>* earlier_;
};

/// Sends a GET request. A failure is returned, not thrown.
[[nodiscard]] WebReply ask_server(const WebRequest& request);

/// Asks once for the file's first byte, which shows whether its server works and has ranges.
[[nodiscard]] WebReply probe_server(const std::string& url);

/// Whether asking again may help after this status, where zero is a broken connection.
[[nodiscard]] bool may_pass(int error_status);

/// The status in the text of an error from GDAL's HTTP client, or zero.
[[nodiscard]] int error_status_in(const std::string& gdal_error);

/// As in "the server answered 404 (not found). Check the address".
[[nodiscard]] std::string status_in_words(int error_status);

}  // namespace talus
