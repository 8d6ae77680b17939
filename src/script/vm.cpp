#include "script/vm.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/json_writer.hpp"
#include "script/context.hpp"
#include "script/failures.hpp"
#include "script/limits.hpp"
#include "script/watchdog.hpp"
#include "script/wire.hpp"

namespace millrace::script {
namespace {

constexpr const char* runtime_source =
#include "runtime.inc"
    ;

/// A batch ends once it is this large, so that large messages go one at a time.
constexpr std::size_t batch_input_bytes = std::size_t{256} << 10;
constexpr std::size_t batch_result_bytes = std::size_t{4} << 20;
/// JavaScriptCore keeps a few KiB of each program that it has run, so after this many have gone it starts afresh.
constexpr std::size_t most_unloaded_programs = 100;

std::string limits_json() {
  const Error memory = memory_failure();
  JsonWriter json;
  json.begin_object().member("memoryBytes", limits::memory_bytes);
  json.member("memoryMessage", memory.message).member("memorySolution", memory.solution);
  json.member("resultBytes", limits::result_bytes).member("batchResultBytes", batch_result_bytes);
  json.member("depth", limits::depth).member("bigIntDigits", limits::big_int_digits);
  return json.member("errorLength", limits::error_length).end_object().take();
}

}  // namespace

/// The C++ side of js/batch.js.
class Vm::Runtime {
 public:
  explicit Runtime(Progress& progress) : progress_(progress), watchdog_(context_, progress) {
    const JSValueRef start = context_.evaluate(runtime_source, "runtime");
    const JSValueRef limits = context_.parse(limits_json());
    const JSValueRef shared = JSObjectMakeTypedArrayWithBytesNoCopy(
        context_.get(), kJSTypedArrayTypeInt32Array, &progress, 3 * sizeof(std::int32_t), nullptr, nullptr, nullptr);
    exports_ = context_.keep(require(context_.call(start, shared, limits)));
    run_ = context_.property(exports_, "run");
    context_.forbid_eval();
  }

  std::vector<Outcome> run(std::span<const SharedJob> jobs) {
    Wire wire(std::exchange(shared_, {}));
    for (const SharedJob& job : jobs) {
      try {
        load(job->plan);
        wire.add(*job);
      } catch (...) {
        if (wire.size() > 0) break;  // It comes first in the next batch.
        return {Outcome{.failure = to_error(std::current_exception())}};
      }
      if (wire.input().size() > batch_input_bytes) break;
    }
    watchdog_.watch(jobs);
    const JSValueRef output = context_.call(run_, context_.string(wire.input()));
    const std::optional<Error> verdict = watchdog_.verdict();
    watchdog_.watch({});
    if (output == nullptr) {
      shared_ = wire.shared_after(0);
      return recover(wire, verdict);
    }
    std::vector<Outcome> outcomes = wire.read_outcomes(context_.text_of(output));
    shared_ = wire.shared_after(outcomes.size());
    return outcomes;
  }

  void tidy() {
    unload_destroyed();
    shared_ = {};
    context_.call(context_.property(exports_, "forgetShared"));
    context_.collect_garbage();
  }

  std::size_t compiled_programs() const { return loaded_.size(); }
  bool is_worn() const { return unloaded_ > std::max(most_unloaded_programs, loaded_.size()); }

 private:
  static JSValueRef require(JSValueRef result) {
    if (result == nullptr) throw Error(ErrorType::internal, "the JavaScript runtime failed");
    return result;
  }

  std::vector<Outcome> recover(const Wire& wire, const std::optional<Error>& verdict) {
    const bool was_told_to_stop = progress_.interrupted || progress_.only_job != Progress::none;
    const JSValueRef with_current = JSValueMakeBoolean(context_.get(), verdict.has_value());
    const JSValueRef output = require(context_.call(context_.property(exports_, "recover"), with_current));
    std::vector<Outcome> outcomes = wire.read_outcomes(context_.text_of(output));
    if (verdict) {
      outcomes.back().failure = verdict;
    } else if (!was_told_to_stop && outcomes.size() < wire.size()) {
      outcomes.push_back({.failure = Error(ErrorType::internal, "the JavaScript runtime failed on this message")});
    }
    return outcomes;
  }

  void load(const std::shared_ptr<const Plan>& plan) {
    if (loaded_.contains(plan->id)) return;
    unload_destroyed();
    const JSObjectRef functions = JSObjectMakeArray(context_.get(), 0, nullptr, nullptr);
    for (unsigned index = 0; index < plan->functions.size(); ++index) {
      const JSValueRef function = context_.evaluate(plan->functions[index], "step");
      JSObjectSetPropertyAtIndex(context_.get(), functions, index, function, nullptr);
    }
    require(context_.call(context_.property(exports_, "load"), id_value(plan->id), context_.string(plan->description),
                          functions));
    loaded_.emplace(plan->id, plan);
  }

  void unload_destroyed() {
    unloaded_ += std::erase_if(loaded_, [this](const auto& entry) {
      if (!entry.second.expired()) return false;
      context_.call(context_.property(exports_, "unload"), id_value(entry.first));
      return true;
    });
  }

  JSValueRef id_value(std::uint64_t id) const { return context_.number(static_cast<double>(id)); }

  Progress& progress_;
  Context context_;
  Watchdog watchdog_;
  JSValueRef exports_ = nullptr;
  JSValueRef run_ = nullptr;
  Wire::Shared shared_;
  std::unordered_map<std::uint64_t, std::weak_ptr<const Plan>> loaded_;
  std::size_t unloaded_ = 0;
};

Vm::Vm(Progress& progress) : progress_(progress) {}

Vm::~Vm() = default;

std::vector<Outcome> Vm::run(std::span<const SharedJob> jobs) {
  std::vector<Outcome> outcomes;
  try {
    if (!runtime_) runtime_ = std::make_unique<Runtime>(progress_);
    outcomes = runtime_->run(jobs);
    const bool hit_limit =
        !outcomes.empty() && outcomes.back().failure && outcomes.back().failure->message == memory_failure().message;
    if (hit_limit || runtime_->is_worn()) runtime_.reset();
  } catch (...) {
    runtime_.reset();
    outcomes = {Outcome{.failure = to_error(std::current_exception())}};
  }
  progress_.job = progress_.operation = Progress::none;
  return outcomes;
}

void Vm::tidy() {
  if (runtime_) runtime_->tidy();
}

std::size_t Vm::compiled_programs() const {
  return runtime_ ? runtime_->compiled_programs() : 0;
}

}  // namespace millrace::script
