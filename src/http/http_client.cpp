#include "http/http_client.h"

#include <curl/curl.h>

#include <chrono>
#include <cstdlib>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "core/fail.h"
#include "core/platform_process.h"
#include "core/text.h"
#include "talus/core/version.h"

namespace talus {
namespace {

/// libcurl itself reads neither variable, though the curl program and GDAL do.
std::filesystem::path certificates_of_environment() {
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

/// One request under way.
class Transfer {
 public:
  Transfer(CURLM* multi, HttpRequest request, const HttpOptions& options)
      : multi_(multi), request_(std::move(request)), timeout_(options.timeout) {
    const bool secure = lower_case(request_.url).starts_with("https:");
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_NOSIGNAL, 1L);
    if (!options.certificates.empty()) set(CURLOPT_CAINFO, options.certificates.string().c_str());
    set(CURLOPT_USERAGENT, fmt::format("talus/{}", version()).c_str());
    set(CURLOPT_WRITEFUNCTION, static_cast<curl_write_callback>(receive));
    set(CURLOPT_WRITEDATA, this);
    // A range would count in the compressed bytes.
    if (request_.range.empty()) {
      set(CURLOPT_ACCEPT_ENCODING, "");
    } else {
      set(CURLOPT_RANGE, request_.range.c_str());
    }
    add_header("Accept", request_.accept);
    add_header("Authorization", options.authorization);
    set(CURLOPT_HTTPHEADER, headers_);
    if (refusal_ == CURLE_OK && curl_multi_add_handle(multi_, easy_) != CURLM_OK)
      refusal_ = CURLE_FAILED_INIT;
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_cleanup(easy_);
    curl_slist_free_all(headers_);
  }

  [[nodiscard]] bool is(const CURL* easy) const { return easy == easy_; }

  void finish(CURLcode code) {
    answer_.status = status();
    answer_.content_range = header("Content-Range");
    answer_.version = header("ETag") + ' ' + header("Last-Modified");
    if (code != CURLE_OK && !body_refused_) answer_.failure = cause(code);
    request_.done(std::move(answer_));
  }

  /// Ends a request that could not start, has stalled or is not wanted, and says whether it did.
  [[nodiscard]] bool give_up() {
    if (!request_.wanted()) return true;
    const std::chrono::duration<double> silence = Clock::now() - last_heard_;
    if (refusal_ == CURLE_OK && silence.count() <= timeout_) return false;
    finish(refusal_ == CURLE_OK ? CURLE_OPERATION_TIMEDOUT : refusal_);
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <class Value>
  void set(CURLoption option, Value value) {
    if (refusal_ == CURLE_OK) refusal_ = curl_easy_setopt(easy_, option, value);
  }

  void add_header(const std::string& name, const std::string& value) {
    if (!value.empty()) headers_ = curl_slist_append(headers_, (name + ": " + value).c_str());
  }

  [[nodiscard]] int status() const {
    long code = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  [[nodiscard]] bool announces_too_much() const {
    curl_off_t length = -1;
    curl_easy_getinfo(easy_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return std::cmp_greater(length, request_.most_bytes);
  }

  [[nodiscard]] std::string header(const char* name) const {
    curl_header* found = nullptr;
    const CURLHcode code = curl_easy_header(easy_, name, 0, CURLH_HEADER, -1, &found);
    return code == CURLHE_OK ? found->value : "";
  }

  /// Only fixed words: libcurl's longer messages may quote an address or the server.
  [[nodiscard]] std::string cause(CURLcode code) const {
    if (code == CURLE_OPERATION_TIMEDOUT)
      return fmt::format("the server sent nothing for {} s", timeout_);
    if (code == CURLE_WRITE_ERROR)
      return fmt::format("the server sends more than {} bytes", request_.most_bytes);
    if (code == CURLE_UNSUPPORTED_PROTOCOL && answer_.status / 100 == 3)
      return "the server redirects it to an address that is not http(s), or from https to http";
    if (code == CURLE_PEER_FAILED_VERIFICATION) {
      return "the server's certificate is not trusted for that address. If an authority of your "
             "own signed it, name that authority's PEM file in SSL_CERT_FILE";
    }
    if (code == CURLE_SSL_CACERT_BADFILE) {
      return "the file of trusted certificates cannot be read. Check CURL_CA_BUNDLE and "
             "SSL_CERT_FILE";
    }
    return fmt::format("the request failed ({})", curl_easy_strerror(code));
  }

  static size_t receive(char* data, size_t /*one*/, size_t size, void* self) noexcept {
    Transfer& transfer = *static_cast<Transfer*>(self);
    transfer.last_heard_ = Clock::now();
    // A server that ignores a range would send the whole file.
    transfer.body_refused_ = transfer.status() != (transfer.request_.range.empty() ? 200 : 206);
    Bytes& body = transfer.answer_.body;
    if (transfer.body_refused_ || transfer.announces_too_much() ||
        size > transfer.request_.most_bytes - body.size())
      return 0;
    try {
      body.insert(body.end(), data, data + size);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    return size;
  }

  CURLM* multi_;
  HttpRequest request_;
  double timeout_;
  CURL* easy_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  CURLcode refusal_ = easy_ == nullptr ? CURLE_FAILED_INIT : CURLE_OK;
  Clock::time_point last_heard_ = Clock::now();
  bool body_refused_ = false;
  HttpAnswer answer_;
};

void finish_ended(CURLM* multi, std::list<Transfer>& transfers) {
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi, &left)) {
    if (message->msg != CURLMSG_DONE) continue;
    transfers.remove_if([ended = *message](Transfer& transfer) {
      if (transfer.is(ended.easy_handle)) transfer.finish(ended.data.result);
      return transfer.is(ended.easy_handle);
    });
  }
  transfers.remove_if([](Transfer& transfer) { return transfer.give_up(); });
}

}  // namespace

class HttpClient::Worker {
 public:
  explicit Worker(HttpOptions options) : options_(std::move(options)) {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (started == CURLE_OK) multi_.reset(curl_multi_init());
    if (!multi_) fail("libcurl cannot be started: {}.", curl_easy_strerror(started));
    thread_ = std::thread([this] { work(); });
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    curl_multi_wakeup(multi_.get());
    thread_.join();
  }

  [[nodiscard]] bool is_in_this_process() const { return process_ == platform::process_id(); }

  void send(HttpRequest request) {
    {
      const std::scoped_lock lock(mutex_);
      queue_.push_back(std::move(request));
    }
    curl_multi_wakeup(multi_.get());
  }

 private:
  void work();

  HttpOptions options_;
  int64_t process_ = platform::process_id();
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::mutex mutex_;
  std::deque<HttpRequest> queue_;
  bool stopping_ = false;
  std::thread thread_;
};

void HttpClient::Worker::work() {
  constexpr int busy_wait_ms = 50;
  constexpr int idle_wait_ms = 3'600'000;
  std::list<Transfer> transfers;
  for (;;) {
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    finish_ended(multi_.get(), transfers);
    {
      const std::scoped_lock lock(mutex_);
      if (stopping_) return;
      for (; !queue_.empty() && std::ssize(transfers) < options_.most_at_once; queue_.pop_front()) {
        if (queue_.front().wanted())
          transfers.emplace_back(multi_.get(), std::move(queue_.front()), options_);
      }
    }
    // It returns sooner when libcurl has work, as it has for a request that was just added.
    curl_multi_poll(multi_.get(), nullptr, 0, transfers.empty() ? idle_wait_ms : busy_wait_ms,
                    nullptr);
  }
}

HttpClient::HttpClient(HttpOptions options) : options_(std::move(options)) {
  if (!(options_.timeout > 0) || options_.most_at_once < 1) {
    fail("an HTTP timeout and most_at_once must be above 0, not {} and {}.", options_.timeout,
         options_.most_at_once);
  }
  if (options_.authorization.find_first_of("\r\n") != std::string::npos)
    fail("an HTTP authorization must be one line.");
  if (options_.certificates.empty()) options_.certificates = certificates_of_environment();
  worker_ = std::make_unique<Worker>(options_).release();
}

HttpClient::~HttpClient() {
  if (const Worker* worker = worker_; worker->is_in_this_process()) delete worker;
}

void HttpClient::send(HttpRequest request) {
  // No lock guards this, since a fork may copy one that is held.
  if (Worker* inherited = worker_; !inherited->is_in_this_process()) {
    auto own = std::make_unique<Worker>(options_);
    if (worker_.compare_exchange_strong(inherited, own.get())) std::ignore = own.release();
  }
  worker_.load()->send(std::move(request));
}

}  // namespace talus
