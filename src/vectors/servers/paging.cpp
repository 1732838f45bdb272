#include "vectors/servers/paging.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <thread>

#include "core/text.h"
#include "vectors/servers/xml_answer.h"

namespace talus::servers {
namespace {

/// The sizes that servers commonly allow, tried in turn after a refusal.
constexpr std::array<int64_t, 9> smaller_sizes{1000, 500, 250, 100, 50, 25, 10, 5, 1};
/// ArcGIS filters by area after it pages, so pages may be empty although more follow.
constexpr int most_idle_pages = 50;
/// Of a server that pages, but not reliably.
constexpr int64_t most_in_one_answer = 100'000;

/// Whether people choose this number as a limit.
bool is_usual_cap(int64_t count) {
  return count % 10 == 0 || count % 25 == 0 || count % 1000 == 999 ||
         (count >= 16 && std::has_single_bit(static_cast<uint64_t>(count)));
}

class Pager {
 public:
  Pager(const PagedQuery& query, JoinedPages& pages)
      : query_(query), pages_(pages), size_(query.size) {}

  Completeness run() {
    std::optional<Refusal> refusal;
    try {
      if (turn_pages()) return judge_count();
    } catch (const Refusal& refused) {
      refusal = refused;
    }
    const int64_t paged = pages_.count();
    // A count that was reached, and yet did not end the paging, is in doubt.
    if (total_ <= paged) total_.reset();
    // A server that cannot page may still give everything at once.
    const bool has_paged = paged > longest_;
    const bool cannot_page = !has_paged && (!refusal || paged == 0 || blames_paging(*refusal));
    const bool was_asked_for_all = paged > 0 && !has_paged && !first_size_;
    if (!was_asked_for_all && (cannot_page || (total_ && *total_ <= most_in_one_answer))) {
      read_at_once();
    }
    if (total_ && pages_.count() >= *total_ && !promises_more_ && pages_.count() != query_.cap)
      return judge_count();
    if (!total_ && cannot_page && has_answer_ && !promises_more_) {
      if (query_.announces_more) return Completeness::checked;
      if (!looks_capped()) return Completeness::unchecked;
    }
    if (refusal && !has_answer_) throw Refusal(*refusal);
    throw Refusal(shortfall(std::max(paged, pages_.count()), refusal));
  }

 private:
  /// Returns whether all features have come.
  bool turn_pages() {
    // Servers sort their features only when given an offset, so the first page has one too.
    WebAddress address = query_.follows_links ? query_.address : at_offset(0);
    Page page = fetch_smaller_if_refused(address, false);
    first_size_ = size_;
    if (!page.total) ask_count();
    take(page);
    for (int idle = 0;;) {
      const bool is_done = says_done(page);
      if (is_done && !may_be_full(page)) return true;
      if (page.members.empty() && !page.is_cut) {
        if (total_ <= pages_.count()) return true;
        if (page.next.empty()) return false;
      }
      const int64_t before = pages_.count();
      try {
        page = take_next(page, address, is_done);
      } catch (const ServerFault& fault) {
        if (!is_done || !(query_.announces_more || blames_paging(fault))) throw;
      }
      if (pages_.count() > before) {
        idle = 0;
      } else if (is_done) {
        return was_probe_empty_ || query_.announces_more ||
               (pages_.count() != query_.cap && pages_.count() != first_size_);
      } else if (!page.members.empty() || ++idle > most_idle_pages) {
        return false;
      }
    }
  }

  /// Tries the ways to the next page in the protocol's order, until one gives something new.
  Page take_next(const Page& last, WebAddress& address, bool is_probe) {
    if (last.members.empty()) offset_ += std::max(longest_, size_.value_or(1));
    std::vector<std::pair<WebAddress, bool>> ways;
    if (!last.next.empty()) ways.emplace_back(address.follow(last.next), true);
    if (ways.empty() || !query_.follows_links)
      ways.emplace(ways.begin(), at_offset(offset_), false);
    Page page;
    for (auto& [way, is_link] : ways) {
      page = is_probe
                 ? fetch_page(query_, sized(way), query_.announces_more ? 1 : WebRequest().attempts)
                 : fetch_smaller_if_refused(way, is_link);
      address = way;
      was_probe_empty_ = page.members.empty();
      if (take(page) > 0 || page.members.empty()) break;
    }
    return page;
  }

  int64_t take(const Page& page) {
    const int64_t fresh = pages_.add(page);
    const int64_t count = std::ssize(page.members);
    if (fresh > 0) offset_ += count;
    longest_ = std::max(longest_, count);
    if (page.total) total_ = std::max(total_, page.total);
    // Some servers hold their count to the same cap as their pages.
    if (total_ < pages_.count()) total_.reset();
    has_links_ |= !page.next.empty();
    promises_more_ = page.is_cut || !page.next.empty();
    has_answer_ = true;
    if (std::max(pages_.count(), total_.value_or(0)) > most_features) {
      throw ServerFault(fmt::format("the layer has more than {} features. Ask for a smaller area",
                                    most_features));
    }
    return fresh;
  }

  [[nodiscard]] bool says_done(const Page& page) const {
    if (total_)
      return pages_.count() == *total_ && !page.is_cut && (page.next.empty() || *total_ > longest_);
    return !promises_more_ && (query_.announces_more || has_links_);
  }

  /// Whether the last page is worth one more request, although the server says that it is the last.
  [[nodiscard]] bool may_be_full(const Page& page) const {
    const int64_t count = std::ssize(page.members);
    if (total_ == pages_.count() && pages_.count() > longest_) return false;
    if (!total_ && !query_.announces_more) return count > 0;
    return count > 0 && count == longest_ &&
           (is_usual_cap(count) || count == size_ || count == query_.cap);
  }

  [[nodiscard]] bool looks_capped() const {
    const int64_t count = pages_.count();
    return count > 0 && (count % 100 == 0 || count == query_.cap);
  }

  /// A count that is held to the cap agrees with the one page of a server that cannot page.
  [[nodiscard]] Completeness judge_count() const {
    const bool is_one_page = pages_.count() == longest_ && !was_probe_empty_;
    return is_one_page && !query_.announces_more && looks_capped() ? Completeness::unchecked
                                                                   : Completeness::checked;
  }

  [[nodiscard]] bool blames_paging(const ServerFault& fault) const {
    const std::string words = lower_case(fault.what());
    return words.find(lower_case(query_.offset_key)) != std::string::npos ||
           words.find("pagin") != std::string::npos ||
           words.find("out of range") != std::string::npos;
  }

  void read_at_once() {
    std::vector<WebAddress> ways{query_.address};
    if (total_ > 0) ways.push_back(query_.address.with(query_.size_key, *total_));
    for (const WebAddress& way : ways) {
      try {
        const Page page = fetch_page(query_, way);
        if (!has_answer_ && !page.total) ask_count();
        if (std::ssize(page.members) < pages_.count()) continue;
        pages_.clear();
        take(page);
        if (!total_ || pages_.count() >= *total_) return;
      } catch (const Refusal&) {
        continue;
      }
    }
    // What came was only the page that was asked for.
    promises_more_ |= pages_.count() == first_size_;
  }

  void ask_count() {
    try {
      if (query_.ask_count) total_ = query_.ask_count();
    } catch (const ServerFault&) {
      total_.reset();
    }
  }

  [[nodiscard]] WebAddress at_offset(int64_t offset) const {
    return query_.address.with(query_.offset_key, offset);
  }

  [[nodiscard]] WebAddress sized(const WebAddress& address) const {
    return size_ ? address.with(query_.size_key, *size_) : address;
  }

  /// A link is first tried as the server gave it.
  Page fetch_smaller_if_refused(WebAddress& address, bool is_link) {
    const std::optional<int64_t> usual_size = size_;
    if (!is_link) address = sized(address);
    for (int refusals = 0;; ++refusals) {
      try {
        return fetch_page(query_, address, refusals < 2 ? WebRequest().attempts : 1);
      } catch (const Refusal& refusal) {
        // The server may only have been busy, so the same request is made once more.
        if (refusals < 2) std::this_thread::sleep_for(std::chrono::milliseconds(200));
        if (refusals == 0) continue;
        const int64_t refused = longest_ > 0 ? std::min(longest_, size_.value_or(longest_))
                                             : size_.value_or(most_features);
        const auto* smaller =
            std::ranges::find_if(smaller_sizes, [&](int64_t size) { return size < refused; });
        if (smaller == smaller_sizes.end() || (has_answer_ && blames_paging(refusal))) {
          size_ = usual_size;
          throw;
        }
        size_ = *smaller;
        address = sized(address);
      }
    }
  }

  [[nodiscard]] std::string shortfall(int64_t count, const std::optional<Refusal>& refusal) const {
    const std::string part =
        total_ > count ? fmt::format("only {} of its {} features came", count, *total_)
                       : fmt::format("{} features came, and there seem to be more", count);
    if (refusal) return fmt::format("{}, as {}", part, refusal->what());
    return part +
           ", as the server does not give the rest page by page. Ask for a smaller area, or "
           "download the data as a file";
  }

  const PagedQuery& query_;
  JoinedPages& pages_;
  std::optional<int64_t> size_;
  std::optional<int64_t> first_size_;
  std::optional<int64_t> total_;
  int64_t offset_ = 0;
  /// The server's real size of page.
  int64_t longest_ = 0;
  bool has_answer_ = false;
  bool has_links_ = false;
  /// What the latest page said.
  bool promises_more_ = false;
  bool was_probe_empty_ = false;
};

}  // namespace

Page fetch_page(const PagedQuery& query, const WebAddress& address, int attempts) {
  return parse_page(fetch_answer(address, query.wants_json, attempts), query.encoding);
}

Completeness read_pages(const PagedQuery& query, JoinedPages& pages) {
  return Pager(query, pages).run();
}

std::optional<int64_t> size_in_address(const WebAddress& address,
                                       std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const auto size = count_in_text(address.find(key).value_or("")); size > 0) return size;
  }
  return std::nullopt;
}

}  // namespace talus::servers
