// Tile sources, and their replies.
#include "handles.h"
#include "sized.h"
#include "talus/core/error.h"
#include "talus/runtime/tile_source.h"

using namespace talus;
using namespace talus::c;

namespace {

class CallbackSource final : public TileSource {
 public:
  CallbackSource(const talus_source_callbacks& callbacks, User user)
      : callbacks_(callbacks), user_(std::move(user)), name_(text_of(callbacks.name)) {
    if (callbacks.fetch == nullptr) throw Misuse("fetch is null");
  }

  void fetch(const std::string& file, FetchReply reply) const override {
    callbacks_.fetch(user_.get(), file.c_str(),
                     {handles<FetchReply>().add(std::make_shared<FetchReply>(std::move(reply)))});
  }
  void while_waiting() const override {
    if (callbacks_.while_waiting != nullptr) callbacks_.while_waiting(user_.get());
  }
  [[nodiscard]] std::string name() const override {
    return name_.empty() ? TileSource::name() : name_;
  }

 private:
  talus_source_callbacks callbacks_;
  User user_;
  std::string name_;
};

std::vector<uint8_t> copy_of(const void* bytes, uint64_t size) {
  const auto given = array_of(static_cast<const uint8_t*>(bytes), size, "bytes");
  return {given.begin(), given.end()};
}

FileBytes bytes_of(const talus_bytes* bytes) {
  const talus_bytes given = take(bytes, "the bytes");
  const User user = user_of(given.user, given.release);
  if ((given.path != nullptr) + (given.memory != nullptr) + (given.read != nullptr) != 1)
    throw Misuse("exactly one of path, memory and read must be set");
  if (given.path == nullptr && given.offset != 0) throw Misuse("an offset needs a path");

  FileBytes result{"the terrain in memory", given.size};
  if (given.path != nullptr) {
    result = file_bytes(path_of(given.path), given.offset,
                        given.size > 0 ? std::optional(given.size) : std::nullopt);
  } else if (given.read != nullptr) {
    result.name = text_of(given.name, "the terrain's file");
    result.read = [user, read = given.read, name = result.name](uint64_t offset,
                                                                std::span<uint8_t> into) {
      if (read(user.get(), offset, into.data(), into.size()) == 0) {
        throw Error(name + ": the " + std::to_string(into.size()) + " bytes at " +
                    std::to_string(offset) + " could not be read.");
      }
    };
  } else if (given.release != nullptr) {
    result.read = [user, memory = given.memory](uint64_t offset, std::span<uint8_t> into) {
      std::copy_n(static_cast<const uint8_t*>(memory) + offset, into.size(), into.begin());
    };
  } else {
    result = memory_bytes(copy_of(given.memory, given.size));
  }
  if (given.name != nullptr) result.name = given.name;
  return result;
}

/// `make` runs even if `source` is null, so that what the caller handed over is released.
template <class Make>
talus_status give_source(talus_source* source, Make make) {
  return guarded([&] {
    if (source != nullptr) *source = {};
    std::shared_ptr<const TileSource> made = make();
    talus_source& result = required(source, "source");
    result.id = handles<const TileSource>().add(std::move(made));
  });
}

}  // namespace

talus_status talus_source_from_callbacks(const talus_source_callbacks* callbacks,
                                         talus_source* source) {
  return give_source(source, [&] {
    const talus_source_callbacks given = take(callbacks, "the callbacks");
    return std::make_shared<CallbackSource>(given, user_of(given.user, given.release));
  });
}

talus_status talus_source_from_folder(const char* path, talus_source* source) {
  return give_source(source, [&] { return folder_source(path_of(path)); });
}

talus_status talus_source_from_memory(const talus_file* files, size_t item_size, size_t count,
                                      talus_source* source) {
  return give_source(source, [&] {
    std::map<std::string, std::vector<uint8_t>> copies;
    for (const talus_file& file : take_items(files, item_size, count, "files"))
      copies[&required(file.name, "a file's name")] = copy_of(file.bytes, file.size);
    return memory_source(std::move(copies));
  });
}

talus_status talus_source_from_pack(const talus_bytes* pack, const talus_file* files,
                                    size_t item_size, size_t count, talus_source* source) {
  return give_source(source, [&] {
    FileBytes bytes = bytes_of(pack);
    std::map<std::string, PackEntry> entries;
    for (const talus_file& file : take_items(files, item_size, count, "files"))
      entries[&required(file.name, "a file's name")] = {file.offset, file.size};
    return pack_source(std::move(bytes), std::move(entries));
  });
}

talus_status talus_source_from_archive(const talus_bytes* archive, talus_source* source) {
  return give_source(source, [&] { return archive_source(bytes_of(archive)); });
}

talus_status talus_source_close(talus_source source) {
  return guarded([&] { handles<const TileSource>().remove(source.id); });
}

talus_status talus_reply_found(talus_reply reply, const void* bytes, size_t size) {
  return guarded([&] { handles<FetchReply>().remove(reply.id)->found(copy_of(bytes, size)); });
}

talus_status talus_reply_absent(talus_reply reply) {
  return guarded([&] { handles<FetchReply>().remove(reply.id)->absent(); });
}

talus_status talus_reply_failed(talus_reply reply, const char* cause) {
  return guarded([&] {
    handles<FetchReply>().remove(reply.id)->failed(text_of(cause, "it could not be read"));
  });
}

talus_status talus_reply_wanted(talus_reply reply, talus_bool* wanted) {
  return guarded(
      [&] { required(wanted, "wanted") = handles<FetchReply>().get(reply.id)->wanted(); });
}
