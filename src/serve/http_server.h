#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "serve/connection_watch.h"
#include "serve/origins.h"
#include "serve/reply_cache.h"

namespace talus {

/// A GET or HEAD request.
struct FileRequest {
  /// The decoded path, without its first slash or its query. It may hold anything.
  std::string_view name;
  /// The Host header, which may hold anything too.
  std::string_view host;
  bool accepts_gzip = false;
  std::string_view user_agent = {};
};

/// Answers HTTP requests, with a thread for each connection so that a slow client holds up nobody.
class HttpServer {
 public:
  /// Called from many threads at once. It must not throw.
  using Handler = std::function<SharedReply(const FileRequest&)>;

  /// A request's line and headers together.
  static constexpr size_t max_request_bytes = 32 << 10;
  /// Any one of those lines.
  static constexpr size_t max_line_bytes = 8 << 10;

  /// Throws an Error that gives the cause alone if it cannot listen.
  HttpServer(const std::string& host, int port, Origins origins, Handler handler,
             ConnectionLimits limits = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  [[nodiscard]] int port() const { return port_; }

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
  int port_;
};

}  // namespace talus
