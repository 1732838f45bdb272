#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/bytes.h"

namespace talus {

/// A finished response.
struct Reply {
  int status = 200;
  std::string_view content_type;
  bool gzipped = false;
  /// In quotes, or empty for an error.
  std::string etag;
  Bytes body;
  /// Whether another program may get other bytes from the same address.
  bool depends_on_client = false;
};

using SharedReply = std::shared_ptr<const Reply>;

/// The reply that holds a file. It is gzipped if the client takes that and the file's kind gains.
[[nodiscard]] SharedReply file_reply(std::string_view name, Bytes bytes, bool accepts_gzip,
                                     bool depends_on_client = false);
[[nodiscard]] SharedReply error_reply(int status, std::string_view text,
                                      bool depends_on_client = false);

/// Keeps the replies that were used last, within a budget. Safe to use from several threads.
class ReplyCache {
 public:
  explicit ReplyCache(uint64_t budget) : budget_(budget) {}

  /// Null when it is not held.
  [[nodiscard]] SharedReply find(std::string_view key);
  void add(std::string key, SharedReply reply);

 private:
  struct Item {
    std::string key;
    SharedReply reply;

    [[nodiscard]] uint64_t cost() const {
      return 2 * sizeof(Reply) + key.size() + reply->body.capacity();
    }
  };

  uint64_t budget_;
  uint64_t used_ = 0;
  /// The most recently used comes first.
  std::list<Item> items_;
  std::unordered_map<std::string_view, std::list<Item>::iterator> places_;
  std::mutex mutex_;
};

}  // namespace talus
