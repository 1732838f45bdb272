#include "core/platform_socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "talus/core/error.h"

namespace talus::platform {
namespace {

template <class T>
void set_socket_option(const Socket& socket, int level, int name, const T& value) {
  setsockopt(socket.descriptor(), level, name, &value, sizeof value);
}

}  // namespace

std::unique_ptr<Socket> Socket::listen(const std::string& host, int port) {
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
    auto listener =
        std::make_unique<Socket>(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (listener->descriptor_ >= 0) {
      set_socket_option(*listener, SOL_SOCKET, SO_REUSEADDR, 1);
      if (bind(listener->descriptor_, address->ai_addr, address->ai_addrlen) == 0 &&
          ::listen(listener->descriptor_, SOMAXCONN) == 0) {
        return listener;
      }
    }
    cause = errno;
  }
  throw Error(std::generic_category().message(cause));
}

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

int Socket::port() const {
  // Both kinds of address start alike, up to the port.
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

std::unique_ptr<Socket> Socket::accept(std::chrono::seconds patience) const {
  const int accepted = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
  if (accepted < 0) return nullptr;
  auto client = std::make_unique<Socket>(accepted);
  const timeval timeout{patience.count(), 0};
  set_socket_option(*client, SOL_SOCKET, SO_RCVTIMEO, timeout);
  set_socket_option(*client, SOL_SOCKET, SO_SNDTIMEO, timeout);
  set_socket_option(*client, IPPROTO_TCP, TCP_NODELAY, 1);
  return client;
}

size_t Socket::receive(std::span<char> buffer) const {
  for (;;) {
    const ssize_t count = recv(descriptor_, buffer.data(), buffer.size(), 0);
    if (count >= 0 || errno != EINTR) return std::max<ssize_t>(count, 0);
  }
}

bool Socket::send(std::string_view first, std::string_view second) const {
  while (!first.empty() || !second.empty()) {
    std::array<iovec, 2> parts{{{const_cast<char*>(first.data()), first.size()},
                                {const_cast<char*>(second.data()), second.size()}}};
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    const ssize_t sent = sendmsg(descriptor_, &message, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent <= 0) return false;
    const size_t from_first = std::min(first.size(), static_cast<size_t>(sent));
    first.remove_prefix(from_first);
    second.remove_prefix(sent - from_first);
  }
  return true;
}

void Socket::shut_down() const { shutdown(descriptor_, SHUT_RDWR); }

}  // namespace talus::platform
