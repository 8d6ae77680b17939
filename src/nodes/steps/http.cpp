#include "base/digest.hpp"
#include "base/semaphore.hpp"
#include "base/text.hpp"
#include "net/url.hpp"
#include "nodes/shared/format_settings.hpp"
#include "nodes/shared/http_content.hpp"

namespace millrace::nodes {
namespace {

/// It names the origin alone: the path and the reply may hold the message's data.
Error status_error(const net::HttpRequest& request, const net::Origin& origin, int status) {
  std::string message = fmt::format("{} {} answered {}", request.method, net::to_string(origin), status);
  if (status == 429)
    return {ErrorType::throttled, std::move(message), "Set the trigger's `rate`, or lower `max_in_flight`."};
  // By this code the outage breaker knows that the service as a whole is down, whatever the message.
  if (status == 502 || status == 503) return {ErrorType::unavailable, std::move(message), {}, "ServiceUnavailable"};
  if (status >= 500 || status == 408) return {ErrorType::unavailable, std::move(message)};
  if (status == 401 || status == 403)
    return {ErrorType::http, std::move(message), "Check the credentials in the step's `headers`."};
  if (status < 400)
    return {ErrorType::http, std::move(message), "Redirects are not followed; set `url` to where it leads."};
  return {ErrorType::http, std::move(message)};
}

void add_unless_set(net::Headers& headers, std::string_view name, std::string_view value) {
  const bool fits_a_header = std::ranges::all_of(value, [](char letter) { return letter >= ' ' && letter <= '~'; });
  if (!value.empty() && fits_a_header && !net::find_header(headers, name)) headers.emplace_back(name, value);
}

class Http final : public Step {
 public:
  struct Settings : HttpContent {
    Settings() { format.encoding = codec::Encoding::automatic; }

    void describe(Fields& fields) {
      fields.add("url", url, "Values inside it are percent-encoded.")
          .kind(FieldKind::url)
          .required()
          .form(Field::Form::shorthand);
      fields.add("method", method, "POST, PUT and PATCH send the body.").one_of(http_methods());
      HttpContent::describe(fields, "the message's, with POST, PUT and PATCH");
      fields.add("max_in_flight", max_in_flight, "The most requests of this step at once.").range(1, 10'000);
      choose_encoding(fields.add("encoding", format.encoding, "How the reply is decoded."));
      fields.add("ignore_reply", ignore_reply, "Only the status counts: the step has no result, and the body stays.");
    }

    void check(Check& check) const {
      check_headers(check);
      if (const std::string* known = url.constant(); known != nullptr && !known->empty()) {
        check.loader.report_at(check.position_of("url"), [&] { net::parse_url(*known); });
      }
      const std::string* known_method = method.constant();
      if (body && known_method != nullptr && (*known_method == "GET" || *known_method == "HEAD")) {
        check.error("body", fmt::format("{} sends no body; set `method: POST`, or remove `body`", *known_method));
      }
    }

    Dynamic<std::string> url;
    Dynamic<std::string> method{"GET"};
    int max_in_flight = 64;
    codec::Format format;
    bool ignore_reply = false;
  };

  Http(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)),
        transport_(pipeline.host().http),
        in_flight_(pipeline.loop(), settings_.max_in_flight) {}

  Semaphore* places() override { return &in_flight_; }

  Task<Ending> run(Call& call) override {
    const net::Url url = net::parse_url(call.get(settings_.url));
    const net::HttpRequest request = request_for(call, url);
    // The step's own timeout ends the call long before this one.
    net::HttpResponse response = co_await transport_.send(url.origin, request, 24h);
    if (response.status / 100 != 2) throw status_error(request, url.origin, response.status).answered(response.status);
    if (!settings_.ignore_reply) call.give(decode_reply(std::move(response.body), url.origin));
    co_return Ending::next();
  }

 private:
  /// The fault is the service's, and must not read as one of the message.
  Value decode_reply(std::string body, const net::Origin& origin) const {
    try {
      return decode_as_one(Value::string(std::move(body)), settings_.format);
    } catch (const Error& error) {
      throw Error(ErrorType::http,
                  fmt::format("the reply of {} cannot be decoded: {}", net::to_string(origin), error.message),
                  error.solution + " If the reply is not needed, set `ignore_reply: true`.");
    }
  }

  net::HttpRequest request_for(const Call& call, const net::Url& url) const {
    net::HttpRequest request{call.get(settings_.method), url.target, settings_.headers_for(call)};
    if (settings_.body || request.method == "POST" || request.method == "PUT" || request.method == "PATCH") {
      request.body = settings_.body_for(call, request.headers);
    }
    if (!url.user_info.empty()) add_unless_set(request.headers, "Authorization", "Basic " + to_base64(url.user_info));
    add_unless_set(request.headers, "traceparent", call.run.source.traceparent());
    add_unless_set(request.headers, "X-Amzn-Trace-Id", call.run.source.aws_trace_header());
    return request;
  }

  Settings settings_;
  net::HttpTransport& transport_;
  Semaphore in_flight_;
};

}  // namespace

StepType http_step() {
  return step_type<Http>({
      .name = "http",
      .category = "HTTP",
      .summary = "Calls a service. A reply that is not 2xx fails the step.",
      .example = "http: {url: \"https://crm.example.com/customers/{{ body.customer }}\"}\ninto: customer",
      .result = "The reply's body: JSON where it parses, and else text.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
