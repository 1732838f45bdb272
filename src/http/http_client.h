#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "core/bytes.h"
#include "talus/http/http_source.h"

namespace talus {

struct HttpAnswer {
  /// Why no whole answer came. Empty if one did, whatever its status.
  std::string failure;
  int status = 0;
  /// Empty unless the status is the one asked for: 206 for a range, else 200.
  Bytes body;
  std::string content_range;
  /// Its ETag and Last-Modified together.
  std::string version;
};

struct HttpRequest {
  std::string url;
  /// As in "0-99". Empty for the whole file.
  std::string range;
  /// The Accept header, if any.
  std::string accept;
  uint64_t most_bytes = 0;
  /// These two run on the client's thread, and must not own the client. `done` is not called for a
  /// request that is no longer wanted, or that the client's end cuts off.
  std::function<bool()> wanted;
  std::function<void(HttpAnswer)> done;
};

/// Makes GET requests side by side, on one thread. Safe to use from several threads, and in a
/// forked process.
class HttpClient {
 public:
  /// Throws Error if an option is not valid.
  explicit HttpClient(HttpOptions options);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  void send(HttpRequest request);

 private:
  class Worker;

  HttpOptions options_;
  /// Owned. A forked process has no copy of its thread, so it abandons this and starts its own.
  std::atomic<Worker*> worker_ = nullptr;
};

}  // namespace talus
