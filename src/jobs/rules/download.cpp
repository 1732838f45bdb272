#include "jobs/rules/download.h"

#include <cpl_http.h>
#include <cpl_multiproc.h>

#include <fstream>
#include <random>
#include <set>

#include "archive/hash.h"
#include "core/fail.h"
#include "core/platform.h"
#include "core/progress.h"
#include "sources/gdal_session.h"

namespace talus::recipes {
namespace {

constexpr int download_attempts = 3;

/// The last part of the URL's path, since formats are told by their names.
std::string download_name(const std::string& url) {
  std::string name = url.substr(0, url.find_first_of("?#"));
  name.erase(0, name.rfind('/') + 1);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '.' && letter != '-')
      letter = '_';
  }
  if (name.size() > 100) name.erase(0, name.size() - 100);
  return name.empty() || name.starts_with('.') ? "download" + name : name;
}

struct Transfer {
  std::ofstream file;
  const RunOptions& run;
  std::string stage;
};

/// Returns why it failed, or nothing.
std::optional<std::string> try_download(const std::string& url, const std::filesystem::path& path,
                                        const RunOptions& run) {
  const GdalSession session;
  Transfer transfer{std::ofstream(path, std::ios::binary), run,
                    "downloading " + download_name(url)};
  const auto write = [](void* bytes, size_t size, size_t count, void* state) -> size_t {
    std::ofstream& file = static_cast<Transfer*>(state)->file;
    file.write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size * count));
    return file ? count : 0;
  };
  const auto report = [](double done, const char*, void* state) -> int {
    const Transfer& current = *static_cast<Transfer*>(state);
    if (current.run.progress) current.run.progress(current.stage, done);
    return current.run.cancelled && current.run.cancelled() ? 0 : 1;
  };
  const std::array<const char*, 4> options{"CONNECTTIMEOUT=30", "LOW_SPEED_TIME=60",
                                           "LOW_SPEED_LIMIT=1", nullptr};
  const std::unique_ptr<CPLHTTPResult, decltype(&CPLHTTPDestroyResult)> result(
      CPLHTTPFetchEx(url.c_str(), options.data(), report, &transfer, write, &transfer),
      CPLHTTPDestroyResult);
  check_cancelled(run);
  transfer.file.close();
  if (!transfer.file) fail("{}: cannot be written. Is the disk full?", path.string());
  if (!result) return session.error();
  if (result->nStatus != 0 || result->pszErrBuf != nullptr) {
    return result->pszErrBuf != nullptr ? result->pszErrBuf : session.error();
  }
  if (result->pszContentType != nullptr &&
      std::string_view(result->pszContentType).starts_with("text/html")) {
    return "the server sent a web page, not data";
  }
  return std::nullopt;
}

void download_with_retries(const std::string& url, const std::filesystem::path& path,
                           const RunOptions& run) {
  for (int attempt = 1;; ++attempt) {
    const std::optional<std::string> fault = try_download(url, path, run);
    if (!fault) return;
    // A 4xx answer would only be repeated.
    if (attempt == download_attempts || fault->find("code : 4") != std::string::npos) {
      fail("{}: cannot be downloaded: {}.", url, *fault);
    }
    CPLSleep(0.25 * attempt);
  }
}

/// Each run has a draft of its own, since several may want the same file at once.
void download_to(const std::string& url, const std::filesystem::path& path, const RunOptions& run) {
  const std::filesystem::path draft =
      path.parent_path() / fmt::format("{:x}.part", std::random_device{}());
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (error) fail("{}: cannot be written: {}.", path.string(), error.message());
  try {
    download_with_retries(url, draft, run);
    platform::flush_to_disk(draft);
    std::filesystem::rename(draft, path);
  } catch (...) {
    std::filesystem::remove(draft, error);
    throw;
  }
}

}  // namespace

Fetching cached_downloads(bool refresh, Summary& summary, const RunOptions& run) {
  const auto fetched = std::make_shared<std::set<std::string>>();
  const auto download = [refresh, fetched, &summary, &run](const std::string& url) {
    const std::filesystem::path path = platform::cache_folder() / "downloads" /
                                       fmt::format("{:016x}", hash_text(url)) / download_name(url);
    std::error_code ignored;
    if (fetched->insert(url).second && (refresh || !std::filesystem::exists(path, ignored))) {
      download_to(url, path, run);
      summary.count("downloads");
    }
    return path.string();
  };
  return {download, refresh};
}

}  // namespace talus::recipes
