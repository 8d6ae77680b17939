#include "engine/step.hpp"

namespace millrace::engine {

void Call::give(Value result) {
  if (!step.into.empty()) {
    message.vars = with_member(message.vars, step.into, std::move(result));
  } else if (step.type->fetches) {
    message.set_body(std::move(result));
  }
}

}  // namespace millrace::engine
