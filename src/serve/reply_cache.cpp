#include "serve/reply_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/hash.h"
#include "formats/gzip.h"

namespace talus {
namespace {

struct FileKind {
  std::string_view suffix;
  std::string_view content_type;
  bool compresses;
};

constexpr std::array<FileKind, 14> file_kinds{{
    {".terrain", "application/vnd.quantized-mesh", true},
    {".glb", "model/gltf-binary", true},
    {".vctr", "application/octet-stream", true},
    {".json", "application/json", true},
    {".html", "text/html; charset=utf-8", true},
    {".js", "text/javascript; charset=utf-8", true},
    {".css", "text/css; charset=utf-8", true},
    {".wasm", "application/wasm", true},
    {".xml", "application/xml", true},
    {".webp", "image/webp", false},
    {".svg", "image/svg+xml", true},
    {".png", "image/png", false},
    {".jpg", "image/jpeg", false},
    {"", "application/octet-stream", false},
}};

}  // namespace

SharedReply file_reply(std::string_view name, Bytes bytes, bool accepts_gzip,
                       bool depends_on_client) {
  const FileKind& kind = *std::ranges::find_if(
      file_kinds, [&](const FileKind& k) { return name.ends_with(k.suffix); });
  const bool gzipped = accepts_gzip && kind.compresses;
  if (gzipped) bytes = gzip(bytes);
  bytes.shrink_to_fit();
  std::string etag = fmt::format("\"{:016x}\"", hash_bytes(bytes));
  return std::make_shared<Reply>(
      Reply{200, kind.content_type, gzipped, std::move(etag), std::move(bytes), depends_on_client});
}

SharedReply error_reply(int status, std::string_view text, bool depends_on_client) {
  Bytes body(text.begin(), text.end());
  body.push_back('\n');
  return std::make_shared<Reply>(
      Reply{status, "text/plain; charset=utf-8", false, {}, std::move(body), depends_on_client});
}

SharedReply ReplyCache::find(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  items_.splice(items_.begin(), items_, place->second);
  return place->second->reply;
}

void ReplyCache::add(std::string key, SharedReply reply) {
  Item item{std::move(key), std::move(reply)};
  const std::scoped_lock lock(mutex_);
  if (item.cost() > budget_ || places_.contains(item.key)) return;
  used_ += item.cost();
  items_.push_front(std::move(item));
  places_.emplace(items_.front().key, items_.begin());
  while (used_ > budget_) {
    used_ -= items_.back().cost();
    places_.erase(items_.back().key);
    items_.pop_back();
  }
}

}  // namespace talus
