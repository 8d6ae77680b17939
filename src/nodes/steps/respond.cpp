#include "nodes/shared/http_content.hpp"

namespace millrace::nodes {
namespace {

class Respond final : public Step {
 public:
  struct Settings : HttpContent {
    void describe(Fields& fields) {
      fields.add("status", status, "The HTTP status.").range(200, 599).form(Field::Form::shorthand);
      HttpContent::describe(fields, "the message's");
    }

    static void check(Check& check) {
      check_headers(check);
      const std::optional<TriggerFacts>& trigger = check.loader.pipeline.trigger;
      if (trigger && !trigger->answers)
        check.error("", "`respond` answers an `http` trigger, and this pipeline has none; remove it");
    }

    Dynamic<int> status = 200;
  };

  Respond(Settings settings, Pipeline& /*pipeline*/) : settings_(std::move(settings)) {}

  Task<Ending> run(Call& call) override {
    net::HttpResponse reply{call.get(settings_.status), settings_.headers_for(call)};
    reply.body = settings_.body_for(call, reply.headers);
    // Without it, a browser may take a user's text for a page.
    reply.headers.emplace_back("X-Content-Type-Options", "nosniff");
    call.run.source.reply = std::move(reply);
    co_return Ending::next();
  }

 private:
  Settings settings_;
};

}  // namespace

StepType respond_step() {
  return step_type<Respond>({
      .name = "respond",
      .category = "HTTP",
      .summary = "Sets the `http` trigger's reply, which is sent when the run ends. If a later step fails, only a "
                 "status of 400 or more stands.",
      .example = "respond: {status: 201, body: {id: \"{{ body.id }}\"}}",
  });
}

}  // namespace millrace::nodes
