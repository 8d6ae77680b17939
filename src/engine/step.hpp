#pragma once

#include "base/semaphore.hpp"
#include "base/task.hpp"
#include "engine/ending.hpp"
#include "engine/file/step_definition.hpp"
#include "engine/run.hpp"

namespace millrace::engine {

/// One attempt at a step, for one message.
struct Call {
  /// A setting, as this message has it.
  template <class T>
  T get(const Dynamic<T>& setting) const {
    return setting.get(arguments);
  }
  template <class T>
  std::optional<T> get(const std::optional<Dynamic<T>>& setting) const {
    return setting ? std::optional(get(*setting)) : std::nullopt;
  }

  Spot spot() const { return {step.number, run.place}; }
  bool wants_result() const { return step.type->fetches || !step.into.empty(); }
  /// Puts the step's result where it belongs: in `vars`, in the body, or nowhere.
  void give(Value result);

  const StepDefinition& step;
  Run& run;
  Message& message;
  Arguments arguments;
};

/// A step of a running pipeline. Many messages may be in `run` at once.
class Step {
 public:
  virtual ~Step() = default;

  /// Throws to fail, with the message left as it was. It is cancelled when its time is up.
  virtual Task<Ending> run(Call& call) = 0;
  /// Waiting that the user asked for, such as a long poll, which the step's timeout does not count.
  virtual Duration planned_wait(const Call& /*call*/) const { return 0s; }
  /// If only so many may be in `run` at once. Nor does the timeout count the wait for a place.
  virtual Semaphore* places() { return nullptr; }
  /// The name of the FIFO queue that it sends to, if any. With no `call`, it is empty where messages decide it.
  virtual std::optional<std::string> fifo_queue(const Call* /*call*/) const { return std::nullopt; }
};

}  // namespace millrace::engine
