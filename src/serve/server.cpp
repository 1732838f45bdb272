#include "talus/serve/server.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/fail.h"
#include "core/option_table.h"
#include "serve/site.h"

namespace talus {
namespace {

/// Lets only so many threads make replies at once, which bounds their memory.
class Turnstile {
 public:
  void lock() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return free_ > 0; });
    --free_;
  }
  void unlock() {
    const std::scoped_lock lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

 private:
  unsigned free_ = std::max(4U, std::thread::hardware_concurrency());
  std::mutex mutex_;
  std::condition_variable freed_;
};

/// The newest version of a terrain that could be opened.
class LiveSite {
 public:
  LiveSite(std::filesystem::path terrain, ServeOptions options)
      : terrain_(std::move(terrain)), options_(std::move(options)), site_(open()) {}

  SharedReply answer(const FileRequest& request) {
    try {
      // A client starts from a JSON file, so those are never behind.
      look_for_replacement(request.name.ends_with(".json"));
      const std::shared_ptr<Site> site = current();
      try {
        return answer_from(*site, request);
      } catch (const Error&) {
        // A folder's files may have been replaced since the last look.
        if (!site->replaced()) throw;
        look_for_replacement(true);
        return answer_from(*current(), request);
      }
    } catch (const std::exception& error) {
      log(error.what());
      return error_reply(500, "The file could not be made. The server's log says why.");
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  SharedReply answer_from(Site& site, const FileRequest& request) {
    if (SharedReply reply = site.cached(request)) return reply;
    const std::scoped_lock turn(makers_);
    const SharedReply made_meanwhile = site.cached(request);
    return made_meanwhile ? made_meanwhile : site.make(request);
  }

  std::shared_ptr<Site> open() {
    Summary summary;
    auto site = std::make_shared<Site>(terrain_, options_, summary);
    for (const std::string& note : summary.notes()) log("note: " + note);
    for (const std::string& warning : summary.warnings()) log("warning: " + warning);
    return site;
  }

  std::shared_ptr<Site> current() {
    const std::scoped_lock lock(site_mutex_);
    return site_;
  }

  void look_for_replacement(bool at_once) {
    std::unique_lock lock(reload_mutex_, std::defer_lock);
    if (at_once) {
      lock.lock();
    } else if (!lock.try_lock() || Clock::now() < next_look_) {
      return;
    }
    next_look_ = Clock::now() + std::chrono::milliseconds(250);
    if (!current()->replaced()) return;
    try {
      std::shared_ptr<Site> site = open();
      log(terrain_.string() + " has changed; serving the new one");
      const std::scoped_lock swapping(site_mutex_);
      site_.swap(site);
    } catch (const Error& error) {
      log(fmt::format("still serving the old terrain: {}", error.what()));
    }
  }

  /// A line is not repeated straight away, however many requests cause it.
  void log(const std::string& line) {
    const std::scoped_lock lock(log_mutex_);
    if (options_.log && line != last_line_) options_.log(line);
    last_line_ = line;
  }

  std::filesystem::path terrain_;
  ServeOptions options_;
  std::mutex log_mutex_;
  std::string last_line_;
  std::mutex reload_mutex_;
  Clock::time_point next_look_;
  Turnstile makers_;
  std::mutex site_mutex_;
  std::shared_ptr<Site> site_;
};

}  // namespace

struct Server::State {
  State(const std::filesystem::path& terrain, const ServeOptions& options)
      : host(options.host), site(terrain, options) {}

  std::string host;
  LiveSite site;
  std::unique_ptr<HttpServer> http;
};

Server::Server(const std::filesystem::path& terrain, const ServeOptions& options) {
  check_ranges(options);
  Origins origins(options.allowed_origins, options.host);
  state_ = std::make_unique<State>(terrain, options);
  try {
    state_->http = std::make_unique<HttpServer>(
        options.host, options.port, std::move(origins),
        [site = &state_->site](const FileRequest& request) { return site->answer(request); });
  } catch (const Error& error) {
    fail("cannot listen on {} port {}: {}. Choose another --port or --host.", options.host,
         options.port, error.what());
  }
}

Server::~Server() = default;

int Server::port() const { return state_->http->port(); }

std::string Server::url() const {
  const std::string& host = state_->host;
  if (host == "0.0.0.0" || host == "::") return fmt::format("http://localhost:{}/", port());
  return fmt::format("http://{}:{}/", host.find(':') == std::string::npos ? host : "[" + host + "]",
                     port());
}

}  // namespace talus
