// cpp-httplib reads the requests and writes the responses, but the sockets are ours. Its own loop
// has a backlog of five, polls idle connections, lets a few slow clients take its whole pool, and
// sets no limit on the number of headers.

#include "serve/http_server.h"

#include <httplib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <thread>

#include "core/platform_socket.h"
#include "core/text.h"

namespace talus {
namespace {

using Clock = std::chrono::steady_clock;

/// How long a client may take over one request, or to accept more of a response.
constexpr std::chrono::seconds client_patience{30};

/// Reads ahead, and sends a response's head together with its body.
class ClientStream final : public httplib::Stream {
 public:
  explicit ClientStream(const platform::Socket& socket) : socket_(socket) {}

  void begin_request(Clock::time_point now) {
    allowance_ = HttpServer::max_request_bytes;
    deadline_ = now + client_patience;
  }
  [[nodiscard]] bool flush(std::string_view more = {}) {
    const bool sent = socket_.send(unsent_, more);
    unsent_.clear();
    return sent;
  }

  ssize_t read(char* bytes, size_t size) override {
    if (unread_.empty() && Clock::now() < deadline_)
      unread_ = {buffer_.data(), socket_.receive(buffer_)};
    size = std::min({size, unread_.size(), allowance_});
    if (size == 0) return -1;
    std::memcpy(bytes, unread_.data(), size);
    unread_.remove_prefix(size);
    allowance_ -= size;
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* bytes, size_t size) override {
    if (unsent_.size() + size <= 1024) {
      unsent_.append(bytes, size);
    } else if (!flush({bytes, size})) {
      return -1;
    }
    return static_cast<ssize_t>(size);
  }

  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  /// Not the real one, which httplib would refuse if `select` could not take it.
  [[nodiscard]] socket_t socket() const override { return 0; }

 private:
  const platform::Socket& socket_;
  std::array<char, 4096> buffer_{};
  std::string_view unread_;
  std::string unsent_;
  size_t allowance_ = 0;
  Clock::time_point deadline_;
};

std::string_view header_of(const httplib::Request& request, const std::string& name) {
  const auto found = request.headers.find(name);
  return found == request.headers.end() ? std::string_view() : found->second;
}

bool accepts_gzip(std::string_view header) {
  std::string codings = lower_case(header);
  std::erase(codings, ' ');
  const size_t at = codings.find("gzip");
  if (at == std::string::npos) return false;
  const std::string_view item = std::string_view(codings).substr(at, codings.find(',', at) - at);
  return !item.starts_with("gzip;q=") || item.find_first_of("123456789") != std::string_view::npos;
}

void send_reply(const SharedReply& reply, const httplib::Request& request,
                httplib::Response& response) {
  response.status = reply->status;
  response.set_header("Cache-Control", "no-cache");
  response.set_header("X-Content-Type-Options", "nosniff");
  if (request.method == "HEAD") response.set_header("Accept-Ranges", "none");
  if (!reply->etag.empty()) {
    response.set_header("ETag", reply->etag);
    const std::string_view held = header_of(request, "If-None-Match");
    if (held == "*" || held.find(reply->etag) != std::string_view::npos) {
      response.status = 304;
      response.set_header("Content-Length", std::to_string(reply->body.size()));
      return;
    }
  }
  if (reply->gzipped) response.set_header("Content-Encoding", "gzip");
  if (reply->body.empty()) return;
  // A provider spares a copy, and keeps httplib from compressing the body again.
  response.set_content_provider(reply->body.size(), std::string(reply->content_type),
                                [reply](size_t offset, size_t length, httplib::DataSink& sink) {
                                  const std::string_view part =
                                      text_of(reply->body).substr(offset, length);
                                  return sink.write(part.data(), part.size());
                                });
}

class Protocol final : public httplib::Server {
 public:
  Protocol(int listener, Origins origins, HttpServer::Handler handler)
      : origins_(std::move(origins)), handler_(std::move(handler)) {
    svr_sock_ = listener;  // without one, httplib takes itself to be stopping
    set_keep_alive_timeout(client_patience.count());
    set_keep_alive_max_count(1'000'000'000);
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      answer(request, response);
      return HandlerResponse::Handled;
    });
  }

  /// Answers one request. False if the connection is to be closed.
  bool exchange(ClientStream& stream) {
    bool client_closes = false;
    bool may_go_on = false;
    const bool answered =
        process_request(stream, false, client_closes, [&](httplib::Request& request) {
          request.ranges.clear();
          // A body is never read, so nothing after it can be.
          const std::string_view length = header_of(request, "Content-Length");
          may_go_on = (length.empty() || length == "0") && !request.has_header("Transfer-Encoding");
        });
    return stream.flush() && answered && may_go_on && !client_closes;
  }

 private:
  void answer(const httplib::Request& request, httplib::Response& response) const {
    response.set_header("Vary", "Origin, Accept-Encoding");
    const std::string_view origin = header_of(request, "Origin");
    if (!origins_.admit(origin, header_of(request, "Host"))) {
      return send_reply(error_reply(403, "This site may not read the terrain. See --allow-origin."),
                        request, response);
    }
    if (!origin.empty()) response.set_header("Access-Control-Allow-Origin", std::string(origin));
    if (request.method == "OPTIONS") {
      response.status = 204;
      response.set_header("Access-Control-Allow-Methods", "GET, HEAD");
      response.set_header("Access-Control-Allow-Headers", "*");
    } else if (request.method != "GET" && request.method != "HEAD") {
      response.set_header("Allow", "GET, HEAD, OPTIONS");
      send_reply(error_reply(405, "This server only reads."), request, response);
    } else if (!request.path.starts_with('/')) {
      send_reply(error_reply(400, "The path must start with a slash."), request, response);
    } else {
      send_reply(handler_({std::string_view(request.path).substr(1), header_of(request, "Host"),
                           accepts_gzip(header_of(request, "Accept-Encoding"))}),
                 request, response);
    }
  }

  Origins origins_;
  HttpServer::Handler handler_;
};

}  // namespace

class HttpServer::Connections {
 public:
  Connections(const std::string& host, int port, Origins origins, Handler handler)
      : listener_(platform::Socket::listen(host, port)),
        protocol_(listener_->descriptor(), std::move(origins), std::move(handler)),
        acceptor_([this] { accept_clients(); }) {}
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  ~Connections() {
    stopping_ = true;
    listener_->shut_down();
  }

  [[nodiscard]] int port() const { return listener_->port(); }

 private:
  struct Client {
    std::unique_ptr<platform::Socket> socket;
    std::atomic<Clock::time_point> last_active = Clock::now();
    std::atomic<bool> finished = false;
    std::jthread thread;
  };

  void accept_clients() {
    std::list<Client> clients;
    while (!stopping_) {
      std::unique_ptr<platform::Socket> socket = listener_->accept(client_patience);
      clients.remove_if([](const Client& client) { return client.finished.load(); });
      if (!socket) {
        // Most likely the process is out of descriptors.
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        continue;
      }
      if (clients.size() >= max_connections) {
        const auto stalest = std::ranges::min_element(
            clients, {}, [](const Client& client) { return client.last_active.load(); });
        stalest->socket->shut_down();
        clients.erase(stalest);
      }
      Client& client = clients.emplace_back();
      client.socket = std::move(socket);
      try {
        client.thread = std::jthread([this, &client] { converse(client); });
      } catch (const std::system_error&) {
        clients.pop_back();
      }
    }
    for (const Client& client : clients) client.socket->shut_down();
  }

  void converse(Client& client) {
    try {
      ClientStream stream(*client.socket);
      do {
        client.last_active = Clock::now();
        stream.begin_request(client.last_active);
      } while (protocol_.exchange(stream) && !stopping_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only this client is lost
    }
    client.socket->shut_down();
    client.finished = true;
  }

  std::unique_ptr<platform::Socket> listener_;
  Protocol protocol_;
  std::atomic<bool> stopping_ = false;
  std::jthread acceptor_;
};

HttpServer::HttpServer(const std::string& host, int port, Origins origins, Handler handler)
    : connections_(
          std::make_unique<Connections>(host, port, std::move(origins), std::move(handler))) {}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return connections_->port(); }

}  // namespace talus
