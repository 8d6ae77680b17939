#include "broker/http/call.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "base/text.hpp"
#include "sqs/validation.hpp"
#include "sqs/wire/json.hpp"
#include "sqs/wire/query.hpp"

namespace millrace::broker {
namespace {

bool is_host_and_port(std::string_view text) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]";
  return !text.empty() && text.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace

Call::Call(net::HttpRequest& request, const Replies& replies, bool tls)
    : request_(request), replies_(replies), tls_(tls), path_(net::path_of(request.target)) {
  if (request.method != "POST" && request.method != "GET") return;
  if (!replies.is_query()) {
    action_ = header("X-Amz-Target").value_or("");
    if (action_.starts_with(sqs::wire::target_prefix)) action_.remove_prefix(sqs::wire::target_prefix.size());
  } else {
    add_form(net::query_of(request.target));
    // JSON under the wrong content type is not a form.
    if (!header("X-Amz-Target")) add_form(request.body);
    const auto found = std::ranges::find(form_, "Action", &net::FormFields::value_type::first);
    if (found != form_.end()) action_ = found->second;
  }
  if (!is_utf8(action_) || !is_utf8(path_)) throw sqs::wire::malformed("The action or the path is not UTF-8.");
}

void Call::add_form(std::string_view text) {
  if (text.empty()) return;
  sqs::wire::check_room(static_cast<std::size_t>(std::ranges::count(text, '&')));
  std::optional<net::FormFields> fields = net::parse_form(text);
  if (!fields) throw sqs::wire::malformed("A parameter has a % that two hex digits do not follow.");
  std::ranges::move(*fields, std::back_inserter(form_));
}

std::optional<std::string_view> Call::header(std::string_view name) const {
  return net::find_header(request_.headers, name);
}

void Call::read_into(const sqs::wire::Description& description) {
  if (replies_.is_query()) {
    sqs::wire::read_query(form_, description);
  } else {
    sqs::wire::read_json(request_.body, description);
  }
}

void Call::complete(std::string& queue_url) const {
  if (!queue_url.empty()) return;
  if (path_ == "/") throw sqs::missing_parameter("QueueUrl");
  queue_url = path_;
}

std::string Call::for_caller(std::string queue_url) const {
  const std::string_view host = header("Host").value_or("");
  if (!is_host_and_port(host)) return queue_url;
  const bool secure = tls_ || header("X-Forwarded-Proto") == "https";
  const std::size_t account = queue_url.rfind('/', queue_url.rfind('/') - 1);
  return fmt::format("{}://{}{}", secure ? "https" : "http", host, std::string_view(queue_url).substr(account));
}

}  // namespace millrace::broker
