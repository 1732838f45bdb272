#include "inputs/gdal/remote_files.h"

#include <cpl_error.h>
#include <cpl_multiproc.h>
#include <cpl_vsi_virtual.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "inputs/files/download.h"
#include "inputs/files/web_request.h"
#include "talus/core/error.h"

namespace talus {
namespace {

constexpr const char* remote_prefix = "/vsicurl/";
constexpr int range_attempts = 5;

/// GDAL's own reader of URLs, whose prefix is taken over.
VSIFilesystemHandler* curl_files = nullptr;

/// A file from a server without ranges, which stays in the cache while this lives.
struct WholeCopy {
  Summary summary;
  RunOptions run;
  Downloads downloads{false, summary, run};
  std::string path;
};

/// What is known of each URL.
struct RemoteFindings {
  std::mutex mutex;
  std::map<std::string, std::string> faults;
  /// Held while downloading, so that threads share one download.
  std::mutex copies_mutex;
  std::map<std::string, std::shared_ptr<WholeCopy>> copies;
};

RemoteFindings& remote_findings() {
  // Never destroyed, since giving up a cache entry needs more than is left as the program ends.
  static auto* const findings = new RemoteFindings;
  return *findings;
}

std::shared_ptr<WholeCopy> known_copy(const std::string& url) {
  const std::scoped_lock lock(remote_findings().copies_mutex);
  const auto found = remote_findings().copies.find(url);
  return found == remote_findings().copies.end() ? nullptr : found->second;
}

std::shared_ptr<WholeCopy> download_whole(const std::string& url) {
  const std::scoped_lock lock(remote_findings().copies_mutex);
  std::shared_ptr<WholeCopy>& known = remote_findings().copies[url];
  if (known) return known;
  const auto copy = std::make_shared<WholeCopy>();
  copy->path = copy->downloads.copy_of(url);
  // Nobody would see the warning that an older copy stands in.
  if (!copy->summary.warnings().empty()) throw Error("the download failed. Try again later.");
  return known = copy;
}

/// Keeps a failure that is then made good from the driver, and from the caller's session.
struct ForgottenErrors {
  CPLErrorStateBackuper last_error;
  CPLErrorHandlerPusher quiet{CPLQuietErrorHandler};
};

class RemoteFile {
 public:
  RemoteFile(std::string url, VSILFILE* file) : url_(std::move(url)), file_(file, VSIFCloseL) {
    use(known_copy(url_));
  }

  static RemoteFile& of(void* handle) { return *static_cast<RemoteFile*>(handle); }
  [[nodiscard]] VSILFILE* file() const { return file_.get(); }

  size_t read(void* bytes, size_t length) {
    std::string fault;
    const size_t done = read_with_retries(static_cast<char*>(bytes), length, fault);
    if (!fault.empty()) report(fault);
    return done;
  }

  bool read_ranges(int count, void** bytes, const vsi_l_offset* starts, const size_t* lengths) {
    const vsi_l_offset position = VSIFTellL(file());
    // GDAL asks for them side by side, and does check their lengths.
    if (const ForgottenErrors forgotten;
        count > 1 && !has_failed_ &&
        VSIFReadMultiRangeL(count, bytes, starts, lengths, file()) == 0) {
      return true;
    }
    bool is_whole = true;
    for (int i = 0; i < count && is_whole; ++i) {
      is_whole =
          VSIFSeekL(file(), starts[i], SEEK_SET) == 0 && read(bytes[i], lengths[i]) == lengths[i];
    }
    VSIFSeekL(file(), position, SEEK_SET);
    return is_whole;
  }

 private:
  size_t read_with_retries(char* bytes, size_t length, std::string& fault) {
    const ForgottenErrors forgotten;
    const vsi_l_offset start = VSIFTellL(file());
    size_t done = 0;
    for (int failures = 0;;) {
      const size_t count = VSIFReadL(bytes + done, 1, length - done, file());
      done += count;
      if (done == length || copy_ || is_past_end(start + done)) return done;
      failures = count > 0 ? 1 : failures + 1;
      fault = recover(failures);
      if (!fault.empty()) return done;
      VSIFSeekL(file(), start + done, SEEK_SET);
    }
  }

  [[nodiscard]] bool is_past_end(vsi_l_offset position) const {
    VSIStatBufL status{};
    return curl_files->Stat((remote_prefix + url_).c_str(), &status, 0) == 0 &&
           position >= static_cast<vsi_l_offset>(status.st_size);
  }

  void use(std::shared_ptr<WholeCopy> copy) {
    VSILFILE* local = copy ? VSIFOpenL(copy->path.c_str(), "rb") : nullptr;
    if (local == nullptr) return;
    file_.reset(local);
    copy_ = std::move(copy);
  }

  /// Prepares to read again after so many failures in a row, or returns why that is no use.
  std::string recover(int failures) {
    has_failed_ = true;
    // Drivers try again, and threads follow each other, and none should wait for the same answer.
    if (std::string known = remote_fault(remote_prefix + url_); !known.empty()) return known;
    const WebReply probe = probe_server(url_);
    if (probe.fault.empty() && !probe.is_range) {
      try {
        use(download_whole(url_));
      } catch (const std::exception& error) {
        return std::string("the server has no ranges, so all of the file is needed: ") +
               error.what();
      }
      if (copy_) return "";
    }
    if (failures >= range_attempts || !may_pass(probe.error_status)) {
      return probe.error_status != 0
                 ? probe.fault
                 : "the server failed again and again to send a part of it. Try again later";
    }
    CPLSleep(0.1 * (1 << (failures - 1)));
    // GDAL keeps the broken reply, and may have concluded that the file is empty.
    VSICurlClearCache();
    std::ignore = is_past_end(0);
    return "";
  }

  void report(std::string fault) const {
    if (fault.ends_with('.')) fault.pop_back();
    CPLError(CE_Failure, CPLE_HttpResponse, "%s", fault.c_str());
    const std::scoped_lock lock(remote_findings().mutex);
    remote_findings().faults[url_] = std::move(fault);
  }

  std::string url_;
  std::shared_ptr<WholeCopy> copy_;
  std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file_;
  bool has_failed_ = false;
};

void add_remote_file_calls(VSIFilesystemPluginCallbacksStruct& calls) {
  calls.open = [](void*, const char* url, const char* access) -> void* {
    VSIVirtualHandle* file =
        curl_files->Open((std::string(remote_prefix) + url).c_str(), access, false, nullptr);
    return file == nullptr ? nullptr : new RemoteFile(url, reinterpret_cast<VSILFILE*>(file));
  };
  calls.close = [](void* handle) {
    delete &RemoteFile::of(handle);
    return 0;
  };
  calls.tell = [](void* handle) { return VSIFTellL(RemoteFile::of(handle).file()); };
  calls.eof = [](void* handle) { return VSIFEofL(RemoteFile::of(handle).file()); };
  calls.seek = [](void* handle, vsi_l_offset offset, int from) {
    return VSIFSeekL(RemoteFile::of(handle).file(), offset, from);
  };
  calls.read = [](void* handle, void* bytes, size_t size, size_t count) -> size_t {
    return size == 0 ? 0 : RemoteFile::of(handle).read(bytes, size * count) / size;
  };
  calls.read_multi_range = [](void* handle, int count, void** bytes, const vsi_l_offset* starts,
                              const size_t* lengths) {
    return RemoteFile::of(handle).read_ranges(count, bytes, starts, lengths) ? 0 : -1;
  };
}

}  // namespace

void install_remote_files() {
  curl_files = VSIFileManager::GetHandler(remote_prefix);
  // VSICurlClearCache finds it only if it keeps some prefix.
  VSIFileManager::InstallHandler("/vsitaluscurl/", curl_files);
  VSIFilesystemPluginCallbacksStruct* calls = VSIAllocFilesystemPluginCallbacksStruct();
  add_remote_file_calls(*calls);
  calls->stat = [](void*, const char* url, VSIStatBufL* status, int flags) {
    return curl_files->Stat((std::string(remote_prefix) + url).c_str(), status, flags);
  };
  calls->read_dir = [](void*, const char* url, int most) {
    return curl_files->ReadDirEx((std::string(remote_prefix) + url).c_str(), most);
  };
  calls->sibling_files = [](void*, const char* url) {
    return curl_files->SiblingFiles((std::string(remote_prefix) + url).c_str());
  };
  VSIInstallPluginHandler(remote_prefix, calls);
  VSIFreeFilesystemPluginCallbacksStruct(calls);
}

std::string remote_fault(const std::string& path) {
  if (!path.starts_with(remote_prefix)) return "";
  const std::scoped_lock lock(remote_findings().mutex);
  const auto found = remote_findings().faults.find(path.substr(std::strlen(remote_prefix)));
  return found == remote_findings().faults.end() ? "" : found->second;
}

char** remote_headers(const std::string& path) {
  return path.starts_with(remote_prefix)
             ? curl_files->GetFileMetadata(path.c_str(), "HEADERS", nullptr)
             : VSIGetFileMetadata(path.c_str(), "HEADERS", nullptr);
}

void forget_remote_answers() {
  VSICurlClearCache();
  const std::scoped_lock lock(remote_findings().mutex, remote_findings().copies_mutex);
  remote_findings().faults.clear();
  remote_findings().copies.clear();
}

}  // namespace talus
