#include "base/deadline.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "engine/http_routes.hpp"
#include "net/url.hpp"
#include "nodes/shared/format_settings.hpp"
#include "nodes/shared/http_content.hpp"

namespace millrace::nodes {
namespace {

void write_text_members(JsonWriter& meta, std::string_view key, const net::FormFields& members) {
  meta.key(key).begin_object();
  for (const auto& [name, value] : members) {
    if (is_utf8(name) && is_utf8(value)) meta.member(name, value);
  }
  meta.end_object();
}

class RequestSource final : public Source {
 public:
  RequestSource(Loop& loop, const net::HttpRequest& request, HttpRoutes::Parameters parameters)
      : Source(loop.wall_time()),
        id_(format_uuid(loop.random().uuid())),
        request_(request),
        parameters_(std::move(parameters)) {}

  std::string_view id() const override { return id_; }
  std::string_view traceparent() const override { return header("traceparent"); }
  std::string_view aws_trace_header() const override { return header("X-Amzn-Trace-Id"); }

  void write_meta(JsonWriter& meta) const override {
    const std::string_view path = net::path_of(request_.target);
    meta.member("requestId", id_).member("method", request_.method);
    meta.member("path", is_utf8(path) ? std::string(path) : net::percent_encode_path(path));
    write_text_members(meta, "params", parameters_);
    write_text_members(meta, "query", net::parse_form(net::query_of(request_.target)).value_or(net::FormFields{}));
    net::Headers headers;
    for (const auto& [name, value] : request_.headers) {
      if (!equal_ignoring_case(name, "Authorization")) headers.emplace_back(to_lower(name), value);
    }
    write_text_members(meta, "headers", headers);
  }

 private:
  std::string_view header(std::string_view name) const { return net::find_header(request_.headers, name).value_or(""); }

  std::string id_;
  const net::HttpRequest& request_;
  HttpRoutes::Parameters parameters_;
};

/// The caller learns what is wrong with its request, but nothing of what lies behind the pipeline.
net::HttpResponse reply_to_failure(const Error& error, std::string_view request_id) {
  const auto refuse = [&](int status) { return HttpRoutes::refusal(status, name_of(error.type), error.message); };
  switch (error.type) {
    case ErrorType::decode: return refuse(400);
    case ErrorType::limit:
    case ErrorType::message_too_large: return refuse(413);
    case ErrorType::script:
    case ErrorType::failed:
    case ErrorType::invalid_message: return refuse(422);
    default:
      return HttpRoutes::refusal(error.is_outage() ? 503 : 500, name_of(error.type),
                                 fmt::format("The pipeline failed. Its log says why, under {}.", request_id));
  }
}

class HttpTrigger final : public Trigger {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("path", path, "Such as `/orders`. A part in braces, as in `/orders/{id}`, goes to `meta.params`.")
          .required()
          .form(Field::Form::shorthand);
      fields.add("method", method, "The one method that it takes.").one_of(http_methods());
      format.describe(fields);
      fields.add("token", token, "Callers must send `Authorization: Bearer` and this.").secret();
    }

    void check(Check& check) const {
      format.check(check);
      check.loader.pipeline.trigger = {.answers = true};
      if (token && token->empty())
        check.error("token", "`token` is empty, which would let anyone in; give it a value, or remove it");
      if (!check.has("path")) return;
      if (path.contains("/:") || path.contains('*')) {
        check.warn("path", "`:name` and `*` match only themselves; for a part that varies write \"/orders/{id}\"");
      }
      if (!path.starts_with('/') || path.find_first_of("?# ") != std::string::npos) {
        check.error("path", "`path` starts with a slash and has no query, as in /orders");
      } else if (const std::optional<std::string> other = check.loader.claim(method + route_shape(path))) {
        check.error("path", fmt::format("the pipeline `{}` takes {} {} already; choose another path or method", *other,
                                        method, path));
      }
    }

    std::string path;
    std::string method = "POST";
    FormatSettings format;
    std::optional<std::string> token;
  };

  HttpTrigger(Settings settings, Pipeline& pipeline)
      : settings_(std::move(settings)),
        pipeline_(pipeline),
        routes_(pipeline.host().routes()),
        running_(pipeline.loop()) {}

  void start() override {
    route_ = routes_.add(settings_.method, settings_.path,
                         [this](net::HttpRequest& request, HttpRoutes::Parameters parameters) {
                           return serve(request, std::move(parameters));
                         });
  }

  Task<> drain(Time deadline) override {
    route_.reset();
    return join_by(pipeline_.loop(), running_, deadline);
  }

  void set_paused(bool /*paused*/) override {}
  std::string describe() const override { return settings_.method + " " + settings_.path; }

  std::optional<net::HttpRequest> blank_request() const override {
    net::HttpRequest request{settings_.method, settings_.path};
    if (settings_.token) request.headers.emplace_back("Authorization", "Bearer " + *settings_.token);
    return request;
  }

 private:
  /// The run belongs to the trigger and not to the connection, so a caller that hangs up does not leave it half done.
  Task<net::HttpResponse> serve(net::HttpRequest& request, HttpRoutes::Parameters parameters) {
    if (!is_authorised(request)) {
      net::HttpResponse refusal =
          HttpRoutes::refusal(401, "Unauthorized", "Send the header `Authorization: Bearer TOKEN`.");
      refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
      co_return refusal;
    }
    if (pipeline_.paused()) co_return HttpRoutes::refusal(503, "Paused", "The pipeline is paused. Try again later.");
    Promise<net::HttpResponse> promise(pipeline_.loop());
    Future<net::HttpResponse> answer = promise.future();
    running_.spawn(run({request.method, request.target, request.headers, std::move(request.body)},
                       std::move(parameters), std::move(promise)));
    Result<net::HttpResponse> response = co_await attempt(std::move(answer));
    co_return response.ok() ? std::move(response.value())
                            : HttpRoutes::refusal(503, "Cancelled", "The pipeline was stopped. Try again.");
  }

  bool is_authorised(const net::HttpRequest& request) const {
    if (!settings_.token) return true;
    constexpr std::string_view scheme = "Bearer ";
    const std::string_view given = net::find_header(request.headers, "Authorization").value_or("");
    return equal_ignoring_case(given.substr(0, scheme.size()), scheme) &&
           equal_secrets(trim(given.substr(scheme.size())), *settings_.token);
  }

  Task<> run(net::HttpRequest request, HttpRoutes::Parameters parameters, Promise<net::HttpResponse> answer) {
    RequestSource source(pipeline_.loop(), request, std::move(parameters));
    const bool takes_no_body = request.method != "POST" && request.method != "PUT" && request.method != "PATCH";
    if (takes_no_body && request.body.empty() && settings_.format.encoding == codec::Encoding::json_object)
      request.body = "{}";
    const Ending ending =
        co_await pipeline_.run_encoded(source, Value::string(std::move(request.body)), settings_.format, {});
    pipeline_.report(source.id(), ending);

    if (source.reply && (!ending.failure || source.reply->status >= 400)) {
      answer.set(std::move(*source.reply));
    } else if (ending.failure) {
      answer.set(reply_to_failure(ending.failure->error, source.id()));
    } else {
      const std::string_view status = ending.kind == Ending::Kind::dropped ? "dropped" : "ok";
      answer.set(net::HttpResponse{200,
                                   {{"Content-Type", "application/json"}},
                                   fmt::format(R"({{"status":"{}","requestId":"{}"}})", status, source.id())});
    }
  }

  Settings settings_;
  Pipeline& pipeline_;
  HttpRoutes& routes_;
  HttpRoutes::Registration route_;
  TaskGroup running_;
};

}  // namespace

TriggerType http_trigger() {
  return trigger_type<HttpTrigger>({
      .name = "http",
      .category = "HTTP",
      .summary =
          "Takes requests on the `--http` address. It answers 2xx only once the pipeline has succeeded; 400 for a "
          "body that cannot be decoded, 422 for a script's `throw` or a `fail`, 503 for an outage, and else 500. "
          "`meta` has `requestId`, `method`, `path`, `params`, `query` and `headers`.",
      .example = "http: {path: /orders}",
  });
}

}  // namespace millrace::nodes
