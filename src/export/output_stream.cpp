#include "export/output_stream.h"

#include <cerrno>

#include "core/fail.h"

namespace talus {

OutputStream::OutputStream(const std::filesystem::path& path, std::filesystem::path shown)
    : file_(path, std::ios::binary), shown_(std::move(shown)) {
  check();
}

void OutputStream::write(ByteView bytes) {
  file_ << text_of(bytes);
  check();
}

void OutputStream::rewind() {
  file_.seekp(0);
  check();
}

void OutputStream::close() {
  file_.close();
  check();
}

void OutputStream::check() const {
  if (!file_)
    fail("{}: cannot be written: {}.", shown_.string(), std::generic_category().message(errno));
}

}  // namespace talus
