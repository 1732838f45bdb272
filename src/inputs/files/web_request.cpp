#include "inputs/files/web_request.h"

#include <cpl_http.h>
#include <cpl_multiproc.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "talus/core/error.h"

namespace talus {
namespace {

constexpr double first_pause = 0.2;
constexpr double longest_pause = 30;

struct StatusMeaning {
  int status;
  const char* words;
};

constexpr std::array<StatusMeaning, 11> status_meanings{{
    {400, "(bad request)"},
    {401, "(login needed). Give a login or a token in the address"},
    {403, "(forbidden). Check the login or token, and that the link has not expired"},
    {404, "(no such file). Check the address"},
    {408, "(timed out). Try again later"},
    {410, "(gone). Check the address"},
    {429, "(too many requests). Try again later"},
    {500, "(internal error). Try again later"},
    {502, "(bad gateway). Try again later"},
    {503, "(unavailable). Try again later"},
    {504, "(gateway timed out). Try again later"},
}};

thread_local const std::function<bool()>* request_cancelled = nullptr;

bool is_request_cancelled() {
  return request_cancelled != nullptr && *request_cancelled && (*request_cancelled)();
}

void pause_requests(double seconds) {
  constexpr double step = 0.1;
  for (int i = 0; i * step < seconds && !is_request_cancelled(); ++i) CPLSleep(step);
}

/// From a header such as `<a?page=1>; rel="prev", <a?page=3>; rel="next"`.
std::string next_in_link_header(std::string_view links) {
  for (size_t open = links.find('<'); open != std::string_view::npos;) {
    const size_t close = links.find('>', open);
    if (close == std::string_view::npos) break;
    const size_t following = links.find('<', close);
    std::string about = lower_case(links.substr(close, following - close));
    std::erase_if(about, [](char letter) { return letter == '"' || letter == ' '; });
    if (about.find(";rel=next") != std::string::npos)
      return std::string(links.substr(open + 1, close - open - 1));
    open = following;
  }
  return "";
}

struct ArrivingReply {
  WebReply reply;
  uint64_t most_bytes = 0;
};

size_t keep_arriving_bytes(void* bytes, size_t size, size_t count, void* state) {
  auto& [reply, most_bytes] = *static_cast<ArrivingReply*>(state);
  const size_t kept = std::min<uint64_t>(size * count, most_bytes - reply.body.size());
  reply.body.append(static_cast<const char*>(bytes), kept);
  reply.is_cut = kept < size * count;
  return reply.is_cut ? 0 : count;
}

/// Raises `pause` to the seconds that the server asks for.
WebReply ask_server_once(const WebRequest& request, double& pause) {
  const GdalSession session;
  CPLStringList options;
  options.SetNameValue("CONNECTTIMEOUT", "20");
  options.SetNameValue("LOW_SPEED_TIME", "300");
  options.SetNameValue("LOW_SPEED_LIMIT", "100");
  options.SetNameValue("MAX_RETRY", "0");
  if (!request.headers.empty()) options.SetNameValue("HEADERS", request.headers.c_str());
  ArrivingReply arriving{.most_bytes = request.most_bytes};
  const auto goes_on = [](double, const char*, void*) { return is_request_cancelled() ? 0 : 1; };
  const std::unique_ptr<CPLHTTPResult, decltype(&CPLHTTPDestroyResult)> result(
      CPLHTTPFetchEx(request.url.c_str(), options.List(), goes_on, nullptr, keep_arriving_bytes,
                     &arriving),
      CPLHTTPDestroyResult);
  if (is_request_cancelled()) throw Cancelled();
  WebReply reply = std::move(arriving.reply);
  if (!result) return {.fault = "the server could not be asked: " + session.error()};
  const std::string error = result->pszErrBuf != nullptr ? result->pszErrBuf : "";
  reply.error_status = error_status_in(error);
  if (reply.error_status != 0) {
    reply.fault = status_in_words(reply.error_status);
  } else if (!reply.is_cut && (result->nStatus != 0 || !error.empty())) {
    reply.fault = fmt::format(
        "{} ({})",
        reply.body.empty() ? "the server does not answer" : "the server's reply broke off",
        without_outer_space(error));
  }
  if (result->pszContentType != nullptr) reply.content_type = lower_case(result->pszContentType);
  reply.next = next_in_link_header(CSLFetchNameValueDef(result->papszHeaders, "Link", ""));
  reply.is_range = CSLFetchNameValue(result->papszHeaders, "Content-Range") != nullptr;
  pause = std::max(pause, CPLAtof(CSLFetchNameValueDef(result->papszHeaders, "Retry-After", "0")));
  return reply;
}

}  // namespace

CancellableRequests::CancellableRequests(const std::function<bool()>& cancelled)
    : earlier_(std::exchange(request_cancelled, &cancelled)) {}

CancellableRequests::~CancellableRequests() { request_cancelled = earlier_; }

WebReply ask_server(const WebRequest& request) {
  for (int attempt = 1;; ++attempt) {
    double pause = first_pause * (1 << (attempt - 1));
    WebReply reply = ask_server_once(request, pause);
    if (reply.fault.empty() || !may_pass(reply.error_status) || attempt >= request.attempts ||
        pause > longest_pause) {
      return reply;
    }
    pause_requests(pause);
  }
}

WebReply probe_server(const std::string& url) {
  return ask_server(
      {.url = url, .headers = "Range: bytes=0-0\r\n", .attempts = 1, .most_bytes = 4096});
}

bool may_pass(int error_status) {
  return error_status == 0 || error_status == 408 || error_status == 429 ||
         (error_status >= 500 && error_status != 501);
}

int error_status_in(const std::string& gdal_error) {
  constexpr std::string_view start = "HTTP error code : ";
  return gdal_error.starts_with(start) ? static_cast<int>(CPLAtof(&gdal_error[start.size()])) : 0;
}

std::string status_in_words(int error_status) {
  const auto* found = std::ranges::find(status_meanings, error_status, &StatusMeaning::status);
  if (found == status_meanings.end()) return fmt::format("the server answered {}", error_status);
  return fmt::format("the server answered {} {}", error_status, found->words);
}

}  // namespace talus
