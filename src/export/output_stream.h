#pragma once

#include <filesystem>
#include <fstream>

#include "core/bytes.h"

namespace talus {

/// A file written piece by piece. Every failure throws an Error that names `shown` and the cause.
class OutputStream {
 public:
  OutputStream(const std::filesystem::path& path, std::filesystem::path shown);

  void write(ByteView bytes);
  void rewind();
  void close();

 private:
  void check() const;

  std::ofstream file_;
  std::filesystem::path shown_;
};

}  // namespace talus
