#include "vectors/servers/joined_pages.h"

#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"

namespace talus::servers {

JoinedPages::JoinedPages(const std::filesystem::path& folder)
    : path_(unique_part_name(folder / "pages.txt")), file_(path_, std::ios::binary) {}

JoinedPages::~JoinedPages() {
  file_.close();
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

bool JoinedPages::is_repeat(const Page& page) {
  // Features without ids may be twins, so of them only a whole page counts as a repeat. Sums make
  // its order not matter.
  uint64_t contents = 0;
  uint64_t shapes = 0;
  std::unordered_set<std::string_view> ids;
  for (const Member& member : page.members) {
    contents += member.contents;
    shapes += hash_text(member.id, member.shape);
    if (!member.id.empty()) ids.insert(member.id);
  }
  const bool has_known_contents = !known_pages_.insert(contents).second;
  const bool has_own_ids = ids.size() == page.members.size() && ids.size() > 1;
  return (has_own_ids && !known_pages_.insert(shapes).second) || has_known_contents;
}

int64_t JoinedPages::add(const Page& page) {
  if (page.members.empty() || is_repeat(page)) return 0;
  if (count_ == 0) {
    envelope_ = page.envelope;
    file_ << envelope_.opening;
  }
  const int64_t before = count_;
  std::vector<uint64_t> keys;
  for (const Member& member : page.members) {
    if (!member.id.empty()) {
      keys.push_back(hash_text(member.id, member.contents));
      if (known_features_.contains(keys.back())) continue;
    }
    if (count_++ > 0) file_ << envelope_.separator;
    file_ << member.text;
  }
  known_features_.insert(keys.begin(), keys.end());
  return count_ - before;
}

void JoinedPages::clear() {
  file_.close();
  file_.open(path_, std::ios::binary);
  count_ = 0;
  known_features_.clear();
  known_pages_.clear();
}

const std::filesystem::path& JoinedPages::finish() {
  file_ << envelope_.closing;
  file_.close();
  if (!file_) fail("{}: cannot be written. Is the disk full?", path_.string());
  return path_;
}

}  // namespace talus::servers
