#include "vectors/servers/answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "inputs/files/file_signatures.h"
#include "inputs/text/decoder.h"
#include "vectors/text/text_file.h"

namespace talus::servers {
namespace {

/// On one line, and safe to print.
std::string server_words(std::string_view report) {
  constexpr size_t longest = 300;
  std::string words = shown_text(without_outer_space(report).substr(0, longest));
  std::ranges::replace_if(words, [](uint8_t byte) { return byte < ' ' || byte == '"'; }, ' ');
  return '"' + words + '"';
}

}  // namespace

WebReply fetch_answer(const WebAddress& address, bool wants_json, int attempts) {
  const WebRequest request{
      .url = address.text(),
      .headers =
          wants_json ? "Accept: application/geo+json, application/json;q=0.9, */*;q=0.1\r\n" : "",
      .attempts = attempts};
  WebReply reply = ask_server(request);
  if (reply.is_cut)
    throw ServerFault("the server's answer is longer than " + size_in_words(request.most_bytes));
  if (reply.fault.empty()) return reply;
  const std::string report = reply.error_status != 0 ? reported_error(reply.body) : "";
  const std::string fault = report.empty()
                                ? reply.fault
                                : fmt::format("{}. It says {}", reply.fault, server_words(report));
  const int status = reply.error_status;
  // Some servers give any error that they report the status 500.
  if (status == 400 || status == 413 || status == 414 || status == 422 || status == 501 ||
      (status == 500 && !report.empty())) {
    throw Refusal(fault);
  }
  throw ServerFault(fault);
}

std::string text_of_answer(const WebReply& reply, const std::string& encoding) {
  std::string name = encoding.empty() ? xml_encoding(reply.body) : encoding;
  constexpr std::string_view key = "charset=";
  if (const size_t at = reply.content_type.find(key); name.empty() && at != std::string::npos) {
    name = reply.content_type.substr(at + key.size());
    name.resize(std::min(name.find(';'), name.size()));
    std::erase(name, '"');
    if (!is_encoding(name)) name.clear();
  }
  std::string utf8;
  std::string marked;
  return std::string(with_undecoded_marked(decoded(reply.body, name, utf8), marked));
}

Page parse_page(const WebReply& reply, const std::string& encoding) {
  const std::string text = text_of_answer(reply, encoding);
  Page page = from_first_word(text).starts_with('{') ? parse_json_page(text) : parse_gml_page(text);
  if (page.next.empty()) page.next = reply.next;
  return page;
}

std::string reported_error(std::string_view answer) {
  constexpr size_t longest_report = 1 << 20;
  if (answer.size() > longest_report) return "";
  return from_first_word(answer).starts_with('{') ? reported_json_error(answer)
                                                  : reported_xml_error(answer);
}

void refuse_for_report(const std::string& report) {
  throw Refusal("the server reports an error: " + server_words(report));
}

void refuse_as_not(std::string_view answer, std::string_view wanted) {
  if (is_web_page(answer)) {
    throw Refusal(fmt::format(
        "the server sent a web page, not {}. Check the address, and whether it needs a login",
        wanted));
  }
  throw Refusal(fmt::format("the server's answer is not {}, or is not whole. It starts with {}",
                            wanted, quoted_excerpt(from_first_word(answer))));
}

}  // namespace talus::servers
