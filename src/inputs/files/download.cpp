#include "inputs/files/download.h"

#include <cpl_http.h>
#include <cpl_multiproc.h>

#include <fstream>

#include <map>
#include "core/cache.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/progress.h"
#include "inputs/files/cached_copy.h"
#include "inputs/files/input_state.h"
#include "inputs/files/web_request.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

constexpr int download_attempts = 5;
constexpr const char* sent_web_page = "the server sent a web page, not data";

struct Transfer {
  std::ofstream file;
  const RunOptions& run;
  std::string stage;
};

/// The header that asks for the file only if it is no longer the one in this reply.
std::string condition_from(const CPLHTTPResult& reply) {
  const auto header = [&reply](const char* name) {
    return std::string(CSLFetchNameValueDef(reply.papszHeaders, name, ""));
  };
  const std::string version =
      version_in_headers(header("ETag"), header("Last-Modified"), header("Date"));
  if (version.empty()) return "";
  return (header("ETag").empty() ? "If-Modified-Since: " : "If-None-Match: ") + version + "\r\n";
}

/// Sends `condition`, and replaces it with the new file's. If the server says that there is no new
/// file, `path` is left empty. Returns why it failed, or nothing.
std::optional<std::string> try_download(const std::string& url, const std::filesystem::path& path,
                                        std::string& condition, const RunOptions& run) {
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
  const std::string headers = "HEADERS=" + condition;
  const std::array<const char*, 6> options{"CONNECTTIMEOUT=30",
                                           "LOW_SPEED_TIME=60",
                                           "LOW_SPEED_LIMIT=1",
                                           "MAX_RETRY=0",
                                           condition.empty() ? nullptr : headers.c_str(),
                                           nullptr};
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
  if (!condition.empty() && std::filesystem::is_empty(path)) return std::nullopt;
  if (result->pszContentType != nullptr &&
      std::string_view(result->pszContentType).starts_with("text/html")) {
    return sent_web_page;
  }
  condition = condition_from(*result);
  return std::nullopt;
}

void download_with_retries(const std::string& url, const std::filesystem::path& path,
                           std::string& condition, const RunOptions& run) {
  for (int attempt = 1;; ++attempt) {
    const std::optional<std::string> fault = try_download(url, path, condition, run);
    if (!fault) return;
    const int status = error_status_in(*fault);
    if (attempt == download_attempts || !may_pass(status) || *fault == sent_web_page) {
      throw ServerFault(fmt::format("{}: cannot be downloaded: {}.", url,
                                    status != 0 ? status_in_words(status) : *fault));
    }
    CPLSleep(0.15 * attempt);
  }
}

/// Returns whether the copy is new.
bool update_download(const std::string& url, const std::filesystem::path& copy, Asking asking,
                     Summary& summary, const RunOptions& run) {
  const std::filesystem::path record = copy.parent_path() / ".condition";
  std::error_code absent;
  const bool may_keep = asking != Asking::server_only && std::filesystem::exists(copy, absent) &&
                        std::filesystem::exists(record, absent);
  const std::string sent = may_keep ? std::string(text_of(read_file(record))) : "";
  std::string condition = sent;
  bool fetched = false;
  const auto fetch = [&](const std::filesystem::path& part) {
    download_with_retries(url, part, condition, run);
    return fetched = sent.empty() || !std::filesystem::is_empty(part);
  };
  const bool is_new = update_copy(url, copy, asking, fetch, summary);
  if (fetched) replace_file(record, bytes_of(condition));
  return is_new;
}

}  // namespace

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

std::string Downloads::copy_of(const std::string& url) {
  const auto [entry, is_first] = entries_.try_emplace(url, cache::Kind::downloads, hash_text(url));
  const std::filesystem::path copy = entry->second.folder() / download_name(url);
  if (is_first && update_download(url, copy, asking_for(refresh_, run_.offline), summary_, run_)) {
    fetched_any_ = true;
    summary_.count("downloads");
  }
  return copy.string();
}

}  // namespace talus
