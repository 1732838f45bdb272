#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

namespace talus {

struct ConnectionLimits {
  /// At this many, a new connection displaces the one that has been silent longest.
  size_t count = 512;
  /// How long a client may take over one request, or to accept more of a response.
  std::chrono::seconds patience{30};
};

/// Decides which connections to end, so that slow clients cannot keep others out. The server
/// library alone would turn the newcomer away, and wait for ever on a request that trickles in.
/// Safe to use from several threads.
class ConnectionWatch {
 public:
  /// `drop` must end the connection without waiting. It is called from any thread, at most once for
  /// a connection, and never after `closed` has returned for it.
  ConnectionWatch(ConnectionLimits limits, std::function<void(int socket)> drop);

  void opened(int socket);
  void request_arrived(int socket);
  void response_sent(int socket);
  void closed(int socket);

 private:
  using Clock = std::chrono::steady_clock;

  struct Connection {
    /// When it opened, or was last given a response.
    Clock::time_point silent_since = Clock::now();
    bool awaits_request = true;
  };

  void drop_overdue(const std::stop_token& stop);

  ConnectionLimits limits_;
  std::function<void(int)> drop_;
  std::mutex mutex_;
  std::map<int, Connection> by_socket_;
  std::jthread timer_;
};

}  // namespace talus
