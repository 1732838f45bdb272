#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "archive/staged_output.h"
#include "export/output_stream.h"

namespace talus {

/// Text of any length that waits on the disk, since what comes before it in a file depends on it.
class SpooledText {
 public:
  /// It is kept in the stage of `staged`, under a name that ends in `suffix`.
  SpooledText(const StagedFile& staged, std::string_view suffix,
              const std::filesystem::path& shown);

  SpooledText& operator<<(std::string_view text);
  /// With the fewest digits that read back exactly, and no exponent.
  SpooledText& operator<<(double number);
  SpooledText& operator<<(uint64_t number);

  /// Appends it all to `file`, and leaves nothing in the stage.
  void move_to(OutputStream& file);

 private:
  std::filesystem::path path_;
  std::filesystem::path shown_;
  OutputStream spool_;
  std::string waiting_;
};

}  // namespace talus
