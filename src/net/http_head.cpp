#include "net/http_head.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.hpp"
#include "net/http_parser.hpp"

namespace millrace::net {
namespace {

constexpr std::size_t usual_head_bytes = 768;

constexpr std::array<bool, 256> token_characters = [] {
  std::array<bool, 256> allowed{};
  for (unsigned char character = '!'; character <= '~'; ++character) allowed[character] = true;
  for (const unsigned char separator : "\"(),/:;<=>?@[\\]{}") allowed[separator] = false;
  return allowed;
}();

bool is_token(std::string_view text) {
  return !text.empty() &&
         std::all_of(text.begin(), text.end(), [](unsigned char byte) { return token_characters[byte]; });
}

bool has_control_character(std::string_view text) {
  // With no early exit this is vectorised, which matters for session tokens of a kilobyte.
  unsigned found = 0;
  for (const unsigned char byte : text) found |= static_cast<unsigned>(byte < ' ' && byte != '\t');
  return found != 0;
}

}  // namespace

HttpHead::HttpHead(std::string_view method, std::string_view target) {
  if (!is_token(method)) throw Error(ErrorType::invalid_request, "the HTTP method is not a single word");
  if (target.empty() || std::any_of(target.begin(), target.end(), [](unsigned char byte) { return byte <= ' '; })) {
    throw Error(ErrorType::invalid_request, "the URL holds a space or a control character", "Percent-encode it.");
  }
  text_.reserve(usual_head_bytes);
  text_.append(method).append(" ").append(target).append(" HTTP/1.1\r\n");
}

HttpHead::HttpHead(int status) {
  if (status < 200 || status > 599) throw Error(ErrorType::invalid_request, "an HTTP status must be from 200 to 599");
  text_.reserve(usual_head_bytes);
  text_.append("HTTP/1.1 ").append(std::to_string(status)).append(" ").append(reason_phrase(status)).append("\r\n");
}

void HttpHead::add(std::string_view name, std::string_view value) {
  if (!is_token(name)) {
    throw Error(ErrorType::invalid_request, "a header's name is empty, or holds a character that HTTP forbids",
                "Use letters, digits and hyphens in header names.");
  }
  if (has_control_character(value)) {
    throw Error(ErrorType::invalid_request,
                fmt::format("the header {} holds a line break or a control character", name),
                "Remove it, or encode the value.");
  }
  text_.append(name).append(": ").append(value).append("\r\n");
}

void HttpHead::add_all(const Headers& headers) {
  for (const auto& [name, value] : headers) {
    if (!equal_ignoring_case(name, "Content-Length") && !equal_ignoring_case(name, "Transfer-Encoding"))
      add(name, value);
  }
}

std::string HttpHead::finish() {
  return std::move(text_.append("\r\n"));
}

}  // namespace millrace::net
