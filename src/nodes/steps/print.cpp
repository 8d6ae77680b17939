#include "base/json_line.hpp"
#include "nodes/node.hpp"

namespace millrace::nodes {
namespace {

class Print final : public Step {
 public:
  struct Settings {
    static void describe(Fields& /*fields*/) {}
  };

  Print(const Settings& /*settings*/, Pipeline& pipeline) : host_(pipeline.host()) {}

  Task<Ending> run(Call& call) override {
    co_await host_.print(json_line(call.message.body()));
    co_return Ending::next();
  }

 private:
  Host& host_;
};

}  // namespace

StepType print_step() {
  return step_type<Print>({
      .name = "print",
      .category = "Output",
      .summary = "Writes the body to standard output, as one line of JSON.",
      .example = "print: {}",
  });
}

}  // namespace millrace::nodes
