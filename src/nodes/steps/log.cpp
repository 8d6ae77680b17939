#include "base/log.hpp"

#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Log final : public Step {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields.add("message", message, "What to log. Whatever it takes from the message ends up in the log.")
          .kind(FieldKind::text)
          .required()
          .form(Field::Form::shorthand);
      fields.add("level", level, "How much it matters.").one_of({"debug", "info", "warn", "error"});
    }

    Dynamic<Value> message;
    log::Level level = log::Level::info;
  };

  Log(Settings settings, Pipeline& pipeline) : settings_(std::move(settings)), pipeline_(pipeline) {}

  Task<Ending> run(Call& call) override {
    log::write(settings_.level, fmt::format("{}: {}", pipeline_.name(), call.get(settings_.message).bytes()));
    co_return Ending::next();
  }

 private:
  Settings settings_;
  Pipeline& pipeline_;
};

}  // namespace

StepType log_step() {
  return step_type<Log>({
      .name = "log",
      .category = "Output",
      .summary = "Writes a line to the log.",
      .example = "log: \"order {{ body.id }} is paid\"",
  });
}

}  // namespace millrace::nodes
