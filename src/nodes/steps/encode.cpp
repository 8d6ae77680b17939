#include "nodes/shared/format_settings.hpp"

namespace millrace::nodes {
namespace {

class Encode final : public Step {
 public:
  struct Settings : FormatSettings {
    void describe(Fields& fields) {
      choose_encoding(fields.add("encoding", encoding, "What the text should be."))
          .required()
          .form(Field::Form::shorthand);
      fields.add("delimiter", delimiter, "For `csv`: what stands between cells.").defaults_to("a comma");
      fields.add("columns", columns, "For `csv`: which fields, in which order.").defaults_to("all of them");
      fields.add("root", root, "For `xml`: the element around the record.");
    }
  };

  Encode(Settings settings, Pipeline& /*pipeline*/) : settings_(std::move(settings)) {}

  Task<Ending> run(Call& call) override {
    call.give(Value::string(codec::encode(call.message.body(), settings_)));
    co_return Ending::next();
  }

 private:
  Settings settings_;
};

}  // namespace

StepType encode_step() {
  return step_type<Encode>({
      .name = "encode",
      .category = "Transform",
      .summary = "Writes the body as text. For an encoding of many records, the body is an array of them, or just one.",
      .example = "encode: csv",
      .kind = StepKind::transform,
      .result = "The text.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
