#include "aws/service_error.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_set>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/text.hpp"

namespace millrace::aws {
namespace {

constexpr std::size_t longest_message = 400;
constexpr std::size_t longest_code = 80;
constexpr std::size_t telling_run = 8;

ErrorType type_of(std::string_view code, int status) {
  constexpr std::array<std::string_view, 10> auth_codes{
      "ExpiredToken", "ExpiredTokenException", "InvalidAccessKeyId",   "InvalidClientTokenId",  "InvalidIdentityToken",
      "InvalidToken", "RequestExpired",        "RequestTimeTooSkewed", "SignatureDoesNotMatch", "IDPRejectedClaim"};
  if (std::find(auth_codes.begin(), auth_codes.end(), code) != auth_codes.end()) return ErrorType::auth;
  if (status == 429 || code.starts_with("Throttling") || code == "SlowDown") return ErrorType::throttled;
  if (status >= 500 || code == "RequestTimeout" || code == "IDPCommunicationError") return ErrorType::unavailable;
  if (status == 403) return ErrorType::access_denied;
  return status == 404 ? ErrorType::not_found : ErrorType::invalid_request;
}

bool is_alphanumeric(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0;
}

bool has_word(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_alphanumeric(text[at - 1])) && (end == text.size() || !is_alphanumeric(text[end]))) return true;
  }
  return false;
}

bool quotes_any(std::string_view text, std::span<const std::string_view> secrets) {
  std::unordered_set<std::string_view> runs;
  for (std::size_t at = 0; at + telling_run <= text.size(); ++at) runs.insert(text.substr(at, telling_run));
  for (const std::string_view secret : secrets) {
    if (!secret.empty() && secret.size() < telling_run && has_word(text, secret)) return true;
    for (std::size_t at = 0; at + telling_run <= secret.size(); ++at) {
      if (runs.contains(secret.substr(at, telling_run))) return true;
    }
  }
  return false;
}

}  // namespace

std::string xml_text(std::string_view xml, const char* element) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size())) return {};
  const auto is_wanted = [element](const pugi::xml_node& node) { return std::string_view(node.name()) == element; };
  return std::string(trim(document.find_node(is_wanted).text().get()));
}

Error read_xml_error(net::HttpResponse& reply) {
  const std::string code = xml_text(reply.body, "Code");
  std::string message = xml_text(reply.body, "Message");
  if (message.empty()) message = fmt::format("the endpoint answered with HTTP status {}", reply.status);
  return {type_of(code, reply.status), std::move(message), {}, code};
}

void make_discreet(Error& error, std::span<const std::string_view> secrets) {
  const auto is_code_character = [](char character) { return is_alphanumeric(character) || character == '.'; };
  if (error.aws_code.size() > longest_code ||
      !std::all_of(error.aws_code.begin(), error.aws_code.end(), is_code_character)) {
    error.aws_code.clear();
  }
  std::string& text = error.message;
  text.resize(std::min({text.size(), text.find_first_of("\r\n"), longest_message}));
  if (text.empty() || !is_utf8(text) || quotes_any(text, secrets)) {
    text = fmt::format("the request was refused ({}), in words that are withheld because they may quote it",
                       error.aws_code.empty() ? "with no code" : error.aws_code);
  }
}

}  // namespace millrace::aws
