#include "cli/broker_access.hpp"

#include <fmt/core.h>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace millrace::cli {
namespace {

/// Pairs `ID:SECRET`, on lines of their own or between commas. A line that starts with `#` is a comment.
broker::AccessKeys parse_access_keys(std::string_view text, std::string_view source) {
  const auto fault = [](std::string message) {
    return Error(ErrorType::configuration, std::move(message), "Write each key as ID:SECRET, one to a line.");
  };
  broker::AccessKeys keys;
  int number = 0;
  for (const std::string_view line : split(without_byte_order_mark(text), '\n')) {
    ++number;
    if (trim(line).starts_with('#')) continue;
    for (const std::string_view pair : split(line, ',')) {
      if (trim(pair).empty()) continue;
      const std::size_t colon = pair.find(':');
      const std::string_view id = trim(pair.substr(0, colon));
      const std::string_view secret = colon == std::string_view::npos ? "" : trim(pair.substr(colon + 1));
      if (id.empty() || secret.empty() || id.find_first_of("/ \t\"'") != std::string_view::npos) {
        throw fault(fmt::format("line {} of {} is not an access key", number, source));
      }
      if (!keys.emplace(id, secret).second) throw fault(fmt::format("line {} of {} repeats an id", number, source));
    }
  }
  // Else a secret that failed to arrive would switch authentication off.
  if (keys.empty()) throw fault(fmt::format("{} holds no access keys", source));
  return keys;
}

broker::AccessKeys load_access_keys(const std::string& file) {
  if (!file.empty()) return parse_access_keys(read_file(file), file);
  const std::string variable = "MILLRACE_ACCESS_KEYS";
  const std::optional<std::string> text = process_environment(variable);
  return text ? parse_access_keys(*text, variable) : broker::AccessKeys{};
}

}  // namespace

void BrokerAccessOptions::declare(Command& command) {
  command.option("--access-keys", "FILE", access_keys_file,
                 "The broker's callers must sign with one of these: ID:SECRET lines (or MILLRACE_ACCESS_KEYS)");
  command.flag("--no-auth", no_auth, "Let anybody who can reach the broker use it, also from other machines");
  command.option("--tls-cert", "FILE", tls_certificate, "Serve the broker over TLS, with this PEM certificate chain");
  command.option("--tls-key", "FILE", tls_key, "The certificate's PEM private key");
}

broker::HttpFaceOptions BrokerAccessOptions::face_at(std::string_view address) const {
  if (tls_certificate.empty() != tls_key.empty()) {
    throw Error(ErrorType::configuration, "TLS needs a certificate and its key", "Give both --tls-cert and --tls-key.");
  }
  broker::HttpFaceOptions options{.address = net::parse_address(address),
                                  .access_keys = load_access_keys(access_keys_file),
                                  .no_auth = no_auth,
                                  .tls_certificate = tls_certificate,
                                  .tls_key = tls_key};
  broker::check(options);
  return options;
}

}  // namespace millrace::cli
