#include "serve/connection_watch.h"

#include <algorithm>
#include <condition_variable>

namespace talus {

ConnectionWatch::ConnectionWatch(ConnectionLimits limits, std::function<void(int)> drop)
    : limits_(limits),
      drop_(std::move(drop)),
      timer_([this](const std::stop_token& stop) { drop_overdue(stop); }) {}

void ConnectionWatch::opened(int socket) {
  const std::scoped_lock lock(mutex_);
  if (by_socket_.size() >= limits_.count) {
    const auto stalest = std::ranges::min_element(
        by_socket_, {}, [](const auto& entry) { return entry.second.silent_since; });
    drop_(stalest->first);
    by_socket_.erase(stalest);
  }
  by_socket_[socket] = {};
}

void ConnectionWatch::request_arrived(int socket) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_socket_.find(socket);
  if (found != by_socket_.end()) found->second.awaits_request = false;
}

void ConnectionWatch::response_sent(int socket) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_socket_.find(socket);
  if (found != by_socket_.end()) found->second = {};
}

void ConnectionWatch::closed(int socket) {
  const std::scoped_lock lock(mutex_);
  by_socket_.erase(socket);
}

void ConnectionWatch::drop_overdue(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Clock::time_point now = Clock::now();
    // A wait that begins during the sleep ends later than this, so nothing need wake the thread.
    Clock::time_point next = now + limits_.patience;
    for (auto entry = by_socket_.begin(); entry != by_socket_.end();) {
      const auto& [socket, connection] = *entry;
      const Clock::time_point deadline = connection.silent_since + limits_.patience;
      if (connection.awaits_request && deadline <= now) {
        drop_(socket);
        entry = by_socket_.erase(entry);
      } else {
        if (connection.awaits_request) next = std::min(next, deadline);
        ++entry;
      }
    }
    sleeper.wait_until(lock, stop, next, [] { return false; });
  }
}

}  // namespace talus
