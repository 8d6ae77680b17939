#include "nodes/shared/http_content.hpp"

#include "net/http_head.hpp"

namespace millrace::nodes {

void HttpContent::describe(Fields& fields, std::string_view body_default) {
  fields.add("headers", headers, "By name. A value with a line break in it is refused.");
  fields.add("body", body, "Text is sent as it is, and anything else as JSON.").defaults_to(body_default);
}

void HttpContent::check_headers(const Check& check) {
  if (!check.has("headers") || !check.yaml.find("headers")->is(Yaml::Kind::map)) return;
  for (const Yaml& header : check.yaml.find("headers")->children) {
    check.loader.report_at(header.key_at, [&] { net::HttpHead(200).add(header.key, ""); });
  }
}

net::Headers HttpContent::headers_for(const Call& call) const {
  net::Headers rendered;
  for (const auto& [name, setting] : headers) {
    std::string value = call.get(setting);
    if (value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      throw Error(ErrorType::invalid_request, fmt::format("the header `{}` holds a line break", name),
                  "Remove it, or encode the value.");
    }
    rendered.emplace_back(name, std::move(value));
  }
  return rendered;
}

std::string HttpContent::body_for(const Call& call, net::Headers& to) const {
  const std::optional<Value> chosen = call.get(body);
  if (!net::find_header(to, "Content-Type")) {
    const bool is_json = chosen ? !chosen->is_string() : call.message.sends_json();
    to.emplace_back("Content-Type", is_json ? "application/json" : "text/plain; charset=utf-8");
  }
  return std::string(chosen ? chosen->bytes() : call.message.bytes_to_send());
}

}  // namespace millrace::nodes
