#include "serve/http_server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>
#include <system_error>
#include <utility>

#include "core/text.h"
#include "talus/core/error.h"

namespace talus {
namespace {

/// What is known of a request while it is read.
struct Request {
  [[nodiscard]] std::string_view header(const char* name) const {
    const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value == nullptr ? "" : value;
  }

  MHD_Connection* connection;
  /// The path and the query, as they were sent.
  std::string target;
  bool headers_seen = false;
};

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/// Keeps the library from decoding the path, which it would hand over cut short at a "%00".
size_t leave_encoded(void* /*unused*/, MHD_Connection* /*connection*/, char* text) {
  return std::strlen(text);
}

std::string decoded_path(const Request& request) {
  std::string path = request.target.substr(0, request.target.find_first_of("?#"));
  path.resize(MHD_http_unescape(path.data()));
  return path;
}

bool accepts_gzip(std::string_view header) {
  std::string codings = lower_case(header);
  std::erase(codings, ' ');
  const size_t at = codings.find("gzip");
  if (at == std::string::npos) return false;
  const std::string_view item = std::string_view(codings).substr(at, codings.find(',', at) - at);
  return !item.starts_with("gzip;q=") || item.find_first_of("123456789") != std::string_view::npos;
}

bool has_body(const Request& request) {
  const std::string_view length = request.header("Content-Length");
  return (!length.empty() && length != "0") || !request.header("Transfer-Encoding").empty();
}

bool is_oversized(const Request& request) {
  const size_t size =
      MHD_get_connection_info(request.connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
          ->header_size;
  if (size <= HttpServer::max_line_bytes) return false;
  size_t longest = request.target.size();
  const auto measure = [](void* most, MHD_ValueKind, const char*, size_t name_size, const char*,
                          size_t value_size) {
    size_t& so_far = *static_cast<size_t*>(most);
    so_far = std::max(so_far, name_size + value_size);
    return MHD_YES;
  };
  MHD_get_connection_values_n(request.connection, MHD_HEADER_KIND, measure, &longest);
  return size > HttpServer::max_request_bytes || longest > HttpServer::max_line_bytes;
}

/// Sends a reply's body from where it lies, and holds the reply until that is done. The library
/// leaves the body out for HEAD and for status 304.
class Response {
 public:
  Response(const Request& request, const SharedReply& reply)
      : connection_(request.connection), status_(reply->status) {
    const auto release = [](void* held) { delete static_cast<SharedReply*>(held); };
    auto* held = new SharedReply(reply);
    response_.reset(MHD_create_response_from_buffer_with_free_callback_cls(
        reply->body.size(), const_cast<uint8_t*>(reply->body.data()), release, held));
    if (!response_) {
      release(held);
      throw std::bad_alloc();
    }
    add("Vary", reply->depends_on_client ? "Origin, Accept-Encoding, User-Agent"
                                         : "Origin, Accept-Encoding");
    add("Cache-Control", "no-cache");
    add("X-Content-Type-Options", "nosniff");
    if (!reply->etag.empty()) {
      add("ETag", reply->etag.c_str());
      const std::string_view known = request.header("If-None-Match");
      if (known == "*" || known.find(reply->etag) != std::string_view::npos) {
        status_ = MHD_HTTP_NOT_MODIFIED;
        return;
      }
    }
    if (reply->gzipped) add("Content-Encoding", "gzip");
    if (!reply->body.empty()) add("Content-Type", std::string(reply->content_type).c_str());
  }

  void add(const char* name, const char* value) {
    if (MHD_add_response_header(response_.get(), name, value) == MHD_NO)
      throw Error("a response's header could not be added");
  }
  [[nodiscard]] MHD_Result send() const {
    return MHD_queue_response(connection_, status_, response_.get());
  }

 private:
  MHD_Connection* connection_;
  unsigned status_;
  std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response_{nullptr,
                                                                           MHD_destroy_response};
};

}  // namespace

class HttpServer::Daemon {
 public:
  Daemon(const std::string& host, int port, Origins origins, Handler handler,
         ConnectionLimits limits)
      : origins_(std::move(origins)),
        handler_(std::move(handler)),
        watch_(limits, [](int socket) { shutdown(socket, SHUT_RDWR); }) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    wanted.ai_flags = AI_PASSIVE | AI_NUMERICSERV;
    addrinfo* found = nullptr;
    const int status = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
    if (status != 0) throw Error(gai_strerror(status));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(found, freeaddrinfo);

    int cause = 0;
    for (const addrinfo* address = found; address != nullptr && cause != EADDRINUSE;
         address = address->ai_next) {
      running_.reset(start(*address, limits));
      if (running_) return;
      cause = errno;
    }
    throw Error(std::generic_category().message(cause));
  }

  [[nodiscard]] int port() const {
    return MHD_get_daemon_info(running_.get(), MHD_DAEMON_INFO_BIND_PORT)->port;
  }

 private:
  MHD_Daemon* start(const addrinfo& address, ConnectionLimits limits) {
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    if (address.ai_family == AF_INET6) flags |= MHD_USE_DUAL_STACK;
    // It also holds the parsed headers, a copy of the cookies, and the response's head.
    constexpr size_t memory = max_request_bytes + max_line_bytes;
    // The watch acts first. A dropped connection counts here until its thread has ended.
    const auto count = static_cast<unsigned>(limits.count + ConnectionLimits().count);
    const auto seconds = static_cast<unsigned>(limits.patience.count() + 1);
    // clang-format off
    return MHD_start_daemon(flags, 0, nullptr, nullptr, on_request, this,
                            MHD_OPTION_SOCK_ADDR, address.ai_addr,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
                            MHD_OPTION_CONNECTION_LIMIT, count,
                            MHD_OPTION_CONNECTION_TIMEOUT, seconds,
                            MHD_OPTION_STRICT_FOR_CLIENT, 1,
                            MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, nullptr,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,
                            MHD_OPTION_URI_LOG_CALLBACK, on_request_line, this,
                            MHD_OPTION_NOTIFY_COMPLETED, on_request_end, this,
                            MHD_OPTION_END);
    // clang-format on
  }

  // No exception may pass through the library. Without memory, only the one client is lost.

  static void on_connection(void* self, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode event) try {
    ConnectionWatch& watch = static_cast<Daemon*>(self)->watch_;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
      watch.opened(socket_of(connection));
    } else {
      watch.closed(socket_of(connection));
    }
  } catch (const std::exception&) {
    shutdown(socket_of(connection), SHUT_RDWR);
  }

  static void* on_request_line(void* /*self*/, const char* target, MHD_Connection* connection) try {
    return new Request{connection, target == nullptr ? "" : target};
  } catch (const std::exception&) {
    return nullptr;
  }

  /// Called after the headers, and again at the request's end. An answer to the first call leaves
  /// the rest unread and closes the connection.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* /*path*/,
                               const char* method, const char* /*version*/, const char* /*body*/,
                               size_t* /*body_size*/, void** context) try {
    if (*context == nullptr) return MHD_NO;
    Request& request = *static_cast<Request*>(*context);
    Daemon& daemon = *static_cast<Daemon*>(self);
    if (!std::exchange(request.headers_seen, true)) {
      daemon.watch_.request_arrived(socket_of(connection));
      if (is_oversized(request))
        return Response(request, error_reply(431, "The request is too long.")).send();
      if (!has_body(request)) return MHD_YES;
    }
    return daemon.answer(request, method).send();
  } catch (const std::exception&) {
    return MHD_NO;
  }

  static void on_request_end(void* self, MHD_Connection* connection, void** context,
                             MHD_RequestTerminationCode /*how*/) {
    delete static_cast<Request*>(std::exchange(*context, nullptr));
    static_cast<Daemon*>(self)->watch_.response_sent(socket_of(connection));
  }

  [[nodiscard]] Response answer(const Request& request, std::string_view method) const {
    const std::string origin(request.header("Origin"));
    if (!origins_.admit(origin, request.header("Host")))
      return {request, error_reply(403, "This site may not read the terrain. See --allow-origin.")};
    Response response = answer_admitted(request, method);
    if (!origin.empty()) response.add("Access-Control-Allow-Origin", origin.c_str());
    if (method == "HEAD") response.add("Accept-Ranges", "none");
    return response;
  }

  [[nodiscard]] Response answer_admitted(const Request& request, std::string_view method) const {
    if (method == "OPTIONS") {
      Response response(request, std::make_shared<Reply>(Reply{.status = 204}));
      response.add("Access-Control-Allow-Methods", "GET, HEAD");
      response.add("Access-Control-Allow-Headers", "*");
      return response;
    }
    if (method != "GET" && method != "HEAD") {
      Response response(request, error_reply(405, "This server only reads."));
      response.add("Allow", "GET, HEAD, OPTIONS");
      return response;
    }
    const std::string path = decoded_path(request);
    if (!path.starts_with('/'))
      return {request, error_reply(400, "The path must start with a slash.")};
    return {request, handler_({std::string_view(path).substr(1), request.header("Host"),
                               accepts_gzip(request.header("Accept-Encoding")),
                               request.header("User-Agent")})};
  }

  Origins origins_;
  Handler handler_;
  ConnectionWatch watch_;
  /// Last, so that its threads have ended before what they use is destroyed.
  std::unique_ptr<MHD_Daemon, decltype(&MHD_stop_daemon)> running_{nullptr, MHD_stop_daemon};
};

HttpServer::HttpServer(const std::string& host, int port, Origins origins, Handler handler,
                       ConnectionLimits limits)
    : daemon_(std::make_unique<Daemon>(host, port, std::move(origins), std::move(handler), limits)),
      port_(daemon_->port()) {}

HttpServer::~HttpServer() = default;

}  // namespace talus
