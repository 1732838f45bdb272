#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>

namespace talus::testing {

/// One connection to a port of this machine. Unlike a library's client, it can stop half way
/// through a request, and it never reconnects.
class Client {
 public:
  struct Answer {
    /// Zero if the connection ended first.
    int status = 0;
    std::string head;
    std::string body;
  };

  explicit Client(int port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const timeval give_up{60, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &give_up, sizeof give_up);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error("cannot connect");
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(socket_); }

  /// False once the server has closed the connection.
  bool send(std::string_view text) const {
    return ::send(socket_, text.data(), text.size(), MSG_NOSIGNAL) == std::ssize(text);
  }

  /// `headers` are whole lines.
  Answer get(const std::string& path, const std::string& headers = "") {
    send("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n");
    return answer();
  }

  Answer answer() {
    while (unread_.find("\r\n\r\n") == std::string::npos) {
      if (!receive()) return {};
    }
    const std::string head = take(unread_.find("\r\n\r\n") + 4);
    const int status = std::stoi(head.substr(head.find(' ')));
    constexpr std::string_view length = "Content-Length:";
    const size_t size =
        status == 304 ? 0 : std::stoul(head.substr(head.find(length) + length.size()));
    while (unread_.size() < size) {
      if (!receive()) return {};
    }
    return {status, head, take(size)};
  }

  /// Waits for more, and tells whether the connection ended instead.
  [[nodiscard]] bool has_ended() { return unread_.empty() && !receive(); }

 private:
  bool receive() {
    std::array<char, 16384> buffer{};
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server does not answer");
    if (count > 0) unread_.append(buffer.data(), count);
    return count > 0;
  }

  std::string take(size_t size) {
    std::string taken = unread_.substr(0, size);
    unread_.erase(0, size);
    return taken;
  }

  int socket_;
  std::string unread_;
};

}  // namespace talus::testing
