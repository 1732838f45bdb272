#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

/// The part of core/platform.h that a server needs.
namespace talus::platform {

/// A TCP socket, closed with this object. Only `shut_down` may be called from a second thread.
class Socket {
 public:
  /// Port 0 takes any free one. Throws an Error that gives the cause alone.
  [[nodiscard]] static std::unique_ptr<Socket> listen(const std::string& host, int port);

  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] int port() const;

  /// Waits for a client, whose reads and writes will fail after `patience` without progress.
  /// Null on failure, or once this socket is shut down.
  [[nodiscard]] std::unique_ptr<Socket> accept(std::chrono::seconds patience) const;
  /// Waits for some bytes. Zero when the connection has ended or timed out.
  [[nodiscard]] size_t receive(std::span<char> buffer) const;
  /// Sends both parts, in one call if it can. False when the connection has ended or timed out.
  [[nodiscard]] bool send(std::string_view first, std::string_view second) const;
  /// Ends the connection, and wakes any call that waits on it.
  void shut_down() const;

 private:
  int descriptor_;
};

}  // namespace talus::platform
