#include "nodes/shared/format_settings.hpp"

namespace millrace::nodes {
namespace {

class Decode final : public Step {
 public:
  struct Settings : FormatSettings {
    void describe(Fields& fields) {
      choose_encoding(fields.add("encoding", encoding, "What the text is.")).required().form(Field::Form::shorthand);
      describe_options(fields);
    }
  };

  Decode(Settings settings, Pipeline& /*pipeline*/) : settings_(std::move(settings)) {}

  Task<Ending> run(Call& call) override {
    const Value& body = call.message.body();
    if (!body.is_string()) {
      throw Error(ErrorType::decode, fmt::format("the body is {}, not text", describe(body.kind())),
                  "Give the trigger `encoding: text`, or return the text from a `function` first.");
    }
    call.give(decode_as_one(body, settings_));
    co_return Ending::next();
  }

 private:
  Settings settings_;
};

}  // namespace

StepType decode_step() {
  return step_type<Decode>({
      .name = "decode",
      .category = "Transform",
      .summary = "Parses a body that is text.",
      .example = "decode: {encoding: csv, delimiter: \";\"}",
      .kind = StepKind::transform,
      .result = "The record, or for an encoding of many records, an array of them.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
