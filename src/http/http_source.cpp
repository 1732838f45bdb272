#include "talus/http/http_source.h"

#include <algorithm>
#include <charconv>
#include <future>

#include "core/fail.h"
#include "formats/runtime_layout.h"
#include "http/http_client.h"
#include "http/terrain_address.h"
#include "store/tile_store.h"

namespace talus {
namespace {

bool means_absent(int status) { return status == 404 || status == 410; }

std::string status_in_words(int status) {
  const char* meaning = means_absent(status) ? ": it has no such file"
                        : status == 401 || status == 403
                            ? ": access is refused. Check the login or token"
                        : status == 429 || status >= 500 ? ". Try again later"
                                                         : "";
  return fmt::format("the server answers {}{}", status, meaning);
}

class HttpSource final : public TileSource {
 public:
  HttpSource(const std::string& url, const HttpOptions& options)
      : address_(terrain_address(url)), client_(options) {
    if (address_.names_archive()) {
      fail("{}: is an archive, not a folder. Open it with archive_source(http_bytes(url)).",
           address_.name);
    }
    std::string& folder = address_.before_query;
    if (address_.names_terrain_file()) folder.erase(folder.rfind('/'));
    if (!folder.ends_with('/')) folder += '/';
  }

  void fetch(const std::string& file, FetchReply reply) const override {
    // Servers that make mesh tiles send only the extensions that are asked for.
    constexpr const char* mesh_types =
        "application/vnd.quantized-mesh;extensions=octvertexnormals-metadata,*/*;q=0.9";
    // Buckets that may not be listed answer 403 for what they lack. If access is truly refused,
    // layer.json is asked for next, and reports it.
    const bool may_be_absent = file == runtime_table_name;
    client_.send({.url = address_.before_query + file + address_.query,
                  .accept = file.ends_with(".terrain") ? mesh_types : "",
                  .most_bytes = max_tile_bytes,
                  .wanted = [reply] { return reply.wanted(); },
                  .done =
                      [reply, may_be_absent](HttpAnswer answer) {
                        if (!answer.failure.empty()) return reply.failed(answer.failure);
                        if (answer.status == 200) return reply.found(std::move(answer.body));
                        if (means_absent(answer.status) || (may_be_absent && answer.status == 403))
                          return reply.absent();
                        reply.failed(status_in_words(answer.status));
                      }});
  }

  [[nodiscard]] std::string name() const override { return address_.name; }

 private:
  TerrainAddress address_;
  mutable HttpClient client_;
};

class HttpFile {
 public:
  HttpFile(const std::string& url, const HttpOptions& options)
      : address_(terrain_address(url)), client_(options) {
    const HttpAnswer first = ask(0, 1);
    if (first.status == 416) fail("{}: is empty.", name());
    size_ = whole_size(first, 0, 1);
    version_ = first.version;
  }

  [[nodiscard]] const std::string& name() const { return address_.name; }
  [[nodiscard]] uint64_t size() const { return size_; }

  void read(uint64_t offset, std::span<uint8_t> into) {
    if (into.empty()) return;
    const HttpAnswer answer = ask(offset, into.size());
    if (answer.status == 416 || whole_size(answer, offset, into.size()) != size_ ||
        answer.version != version_) {
      fail("{}: has been replaced since it was opened. Open it again.", name());
    }
    std::ranges::copy(answer.body, into.begin());
  }

 private:
  /// The status is 206 or 416.
  [[nodiscard]] HttpAnswer ask(uint64_t offset, uint64_t size) {
    const auto promise = std::make_shared<std::promise<HttpAnswer>>();
    std::future<HttpAnswer> future = promise->get_future();
    client_.send({.url = address_.before_query + address_.query,
                  .range = fmt::format("{}-{}", offset, offset + size - 1),
                  .most_bytes = size,
                  .wanted = [] { return true; },
                  .done = [promise](HttpAnswer answer) { promise->set_value(std::move(answer)); }});
    HttpAnswer answer = future.get();
    if (!answer.failure.empty()) fail("{}: cannot be read: {}.", name(), answer.failure);
    if (answer.status == 200) {
      fail(
          "{}: the server does not serve ranges of a file. Download the file, or put the folder "
          "of `talus export --to runtime` there instead.",
          name());
    }
    if (answer.status != 206 && answer.status != 416)
      fail("{}: cannot be read: {}.", name(), status_in_words(answer.status));
    return answer;
  }

  /// From a header such as "bytes 0-99/5000".
  [[nodiscard]] uint64_t whole_size(const HttpAnswer& answer, uint64_t offset,
                                    uint64_t size) const {
    const std::string& text = answer.content_range;
    uint64_t whole = 0;
    std::from_chars(text.data() + (text.find('/') + 1), text.data() + text.size(), whole);
    const bool is_as_asked =
        answer.body.size() == size &&
        text == fmt::format("bytes {}-{}/{}", offset, offset + size - 1, whole);
    // A file that has shrunk gives less than was asked for.
    const bool has_shrunk = whole > 0 && whole < size_;
    if (!is_as_asked && !has_shrunk)
      fail("{}: the server answers with another range than the one asked for.", name());
    return whole;
  }

  TerrainAddress address_;
  HttpClient client_;
  uint64_t size_ = 0;
  std::string version_;
};

}  // namespace

std::shared_ptr<const TileSource> http_source(const std::string& url, const HttpOptions& options) {
  return std::make_shared<HttpSource>(url, options);
}

FileBytes http_bytes(const std::string& url, const HttpOptions& options) {
  const auto file = std::make_shared<HttpFile>(url, options);
  return {file->name(), file->size(),
          [file](uint64_t offset, std::span<uint8_t> into) { file->read(offset, into); }};
}

}  // namespace talus
