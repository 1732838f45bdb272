#include "export/cad/spooled_text.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "core/fail.h"

namespace talus {
namespace {

constexpr size_t spool_piece = 1 << 20;

}  // namespace

SpooledText::SpooledText(const StagedFile& staged, std::string_view suffix,
                         const std::filesystem::path& shown)
    : path_(staged.path().string().append(suffix)), shown_(shown), spool_(path_, shown) {}

SpooledText& SpooledText::operator<<(std::string_view text) {
  waiting_ += text;
  if (waiting_.size() >= spool_piece) {
    spool_.write(bytes_of(waiting_));
    waiting_.clear();
  }
  return *this;
}

SpooledText& SpooledText::operator<<(double number) {
  std::array<char, 48> digits{};
  char* const end = digits.data() + digits.size();
  return *this << std::string_view(
             digits.data(),
             std::to_chars(digits.data(), end, number, std::chars_format::fixed).ptr);
}

SpooledText& SpooledText::operator<<(uint64_t number) {
  const fmt::format_int digits(number);
  return *this << std::string_view(digits.data(), digits.size());
}

void SpooledText::move_to(OutputStream& file) {
  spool_.close();
  std::ifstream spooled(path_, std::ios::binary);
  std::string piece(spool_piece, '\0');
  while (spooled) {
    spooled.read(piece.data(), std::ssize(piece));
    file.write(bytes_of(std::string_view(piece).substr(0, spooled.gcount())));
  }
  if (!spooled.eof())
    fail("{}: its working file cannot be read back. Check the disk.", shown_.string());
  spooled.close();
  file.write(bytes_of(waiting_));
  std::filesystem::remove(path_);
}

}  // namespace talus
