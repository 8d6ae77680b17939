#include "admin/rehearsal/verdict.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "admin/rehearsal/difference.hpp"
#include "admin/rehearsal/samples.hpp"
#include "engine/attributes.hpp"

namespace millrace::admin {
namespace {

using engine::Expectations;

/// The aspects of one thing that a test speaks of, as it expects them and as they are.
struct Aspects {
  void add(const std::string& name, Value wanted, Value found) {
    expected.emplace_back(name, std::move(wanted));
    actual.emplace_back(name, std::move(found));
  }

  void add_text(const std::string& name, const std::optional<std::string>& wanted, std::string_view found) {
    if (wanted) add(name, Value::string(*wanted), Value::string(std::string(found)));
  }

  void add_piece(const std::string& name, std::string_view piece, std::string_view whole) {
    add(name, Value::string(std::string(piece)), Value::string(std::string(whole.contains(piece) ? piece : whole)));
  }

  void add_body(const engine::ExpectedBody& wanted, const std::string& text) {
    if (wanted.body) add("body", *wanted.body, wanted.body->is_string() ? Value::string(text) : parsed_or_text(text));
    if (!wanted.contains) return;
    if (wanted.contains->is_string()) {
      add_piece("contains", wanted.contains->bytes(), text);
    } else {
      add("contains", *wanted.contains, trimmed_to(*wanted.contains, parsed_or_text(text)));
    }
  }

  Value::Members expected;
  Value::Members actual;
};

Value whole_number(int number) {
  return Value::from_json(std::to_string(number));
}

Aspects aspects_of(const engine::ExpectedMessage& wanted, const sqs::OutgoingMessage& message) {
  Aspects aspects;
  aspects.add_body(wanted, message.body);
  if (wanted.attributes) {
    aspects.add("attributes",
                engine::attributes_as_value(engine::attributes_from_value(Value::object(*wanted.attributes), {})),
                engine::attributes_as_value(message.attributes));
  }
  aspects.add_text("group_id", wanted.group_id, message.group_id.value_or(""));
  aspects.add_text("dedup_id", wanted.dedup_id, message.dedup_id.value_or(""));
  if (wanted.delay) {
    aspects.add_text("delay", format_duration(*wanted.delay),
                     format_duration(Seconds(message.delay_seconds.value_or(0))));
  }
  return aspects;
}

Aspects aspects_of(const engine::ExpectedReply& wanted, const net::HttpResponse& reply) {
  Aspects aspects;
  if (wanted.status) aspects.add("status", whole_number(*wanted.status), whole_number(reply.status));
  for (const auto& [name, text] : wanted.headers) {
    aspects.add_text("header " + name, text, net::find_header(reply.headers, name).value_or("(none)"));
  }
  aspects.add_body(wanted, reply.body);
  return aspects;
}

Value surplus(const sqs::OutgoingMessage& message) {
  return Value::object({{"body", parsed_or_text(message.body)}});
}

Value surplus(const net::HttpResponse& reply) {
  return Value::object({{"status", whole_number(reply.status)}});
}

std::string_view outcome_in_words(const std::optional<engine::Ending>& ending) {
  using enum Expectations::Outcome;
  if (!ending) return "never ran";
  return engine::name_of(ending->failure ? failed
                                         : (ending->kind == engine::Ending::Kind::dropped ? dropped : succeeded));
}

std::string failure_in_words(const engine::Failure& failure) {
  return fmt::format("failed{}{}: {}", failure.step.empty() ? "" : " at ", failure.step, failure.error.describe());
}

class Judge {
 public:
  Judge(const Expectations& expected, const Recording& recording) : expected_(expected), recording_(recording) {}

  std::vector<std::string> mismatches() {
    judge_failures();
    judge_inputs();
    for (const auto& [queue, wanted] : expected_.sent)
      compare_lists("sent to " + queue, wanted, recording_.sent.at(queue));
    for (const auto& [queue, wanted] : expected_.left)
      compare_lists("left on " + queue, wanted, recording_.left.at(queue));
    for (const auto& [id, wanted] : expected_.calls) {
      const auto made = recording_.calls.find(id);
      const Value calls = Value::array(made == recording_.calls.end() ? std::vector<Value>() : made->second);
      compare("calls of " + id, Value::array(wanted), trimmed_to(Value::array(wanted), calls));
    }
    if (expected_.printed) {
      std::vector<Value> lines;
      lines.reserve(recording_.printed.size());
      for (const std::string& line : recording_.printed) lines.push_back(parsed_or_text(line));
      compare("printed", Value::array(*expected_.printed), Value::array(lines));
    }
    judge_log();
    return std::move(found_);
  }

 private:
  void compare(std::string_view what, const Value& wanted, const Value& actual) {
    const std::string lines = difference(wanted, actual);
    if (!lines.empty()) found_.push_back(fmt::format("{} (- expected, + actual):\n{}", what, lines));
  }

  template <class Wanted, class Actual>
  void compare_lists(std::string_view what, const std::vector<Wanted>& wanted, const std::vector<Actual>& actual) {
    std::vector<Value> left;
    std::vector<Value> right;
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      const Aspects aspects = aspects_of(wanted[index], index < actual.size() ? actual[index] : Actual());
      left.push_back(Value::object(aspects.expected));
      if (index < actual.size()) right.push_back(Value::object(aspects.actual));
    }
    for (std::size_t index = wanted.size(); index < actual.size(); ++index) right.push_back(surplus(actual[index]));
    compare(what, Value::array(left), Value::array(right));
  }

  /// One expected value stands for every input.
  template <class Wanted, class ShowWanted, class ShowActual>
  void compare_inputs(std::string_view what, const std::vector<Wanted>& wanted, ShowWanted show_wanted,
                      ShowActual show_actual) {
    if (wanted.empty()) return;
    std::vector<Value> left;
    std::vector<Value> right;
    std::ranges::transform(wanted, std::back_inserter(left), show_wanted);
    std::ranges::transform(recording_.inputs, std::back_inserter(right), show_actual);
    if (left.size() == 1) left.assign(right.size(), Value(left.front()));
    const bool is_single = left.size() == 1 && right.size() == 1;
    compare(what, is_single ? left.front() : Value::array(left), is_single ? right.front() : Value::array(right));
  }

  void judge_inputs() {
    compare_inputs(
        "outcome", expected_.outcome,
        [](Expectations::Outcome outcome) { return Value::string(std::string(engine::name_of(outcome))); },
        [](const Recording::Input& input) { return Value::string(std::string(outcome_in_words(input.ending))); });
    compare_inputs("deliveries", expected_.deliveries, whole_number,
                   [](const Recording::Input& input) { return whole_number(input.deliveries); });
    if (expected_.reply.empty()) return;
    std::vector<engine::ExpectedReply> wanted = expected_.reply;
    if (wanted.size() == 1) wanted.assign(recording_.inputs.size(), expected_.reply.front());
    std::vector<net::HttpResponse> replies;
    std::ranges::transform(recording_.inputs, std::back_inserter(replies), &Recording::Input::reply);
    compare_lists("reply", wanted, replies);
  }

  /// A failure that the test does not speak of fails it.
  void judge_failures() {
    if (expected_.error) {
      judge_error(*expected_.error);
      return;
    }
    for (std::size_t index = 0; index < recording_.inputs.size() && expected_.outcome.empty(); ++index) {
      const Recording::Input& input = recording_.inputs[index];
      if (input.ending && input.ending->failure) {
        found_.push_back(fmt::format("input {} {}", index + 1, failure_in_words(*input.ending->failure)));
      } else if (!input.ending && input.reply.status != 0 && expected_.reply.empty()) {
        found_.push_back(
            fmt::format("input {} was refused with {}: {}", index + 1, input.reply.status, input.reply.body));
      }
    }
    for (const auto& [pipeline, failure] : recording_.other_failures) {
      found_.push_back(fmt::format("a message in `{}` {}", pipeline, failure_in_words(failure)));
    }
  }

  void judge_error(const engine::ExpectedError& wanted) {
    if (!recording_.last_failure) {
      found_.emplace_back("an error is expected, but no run failed");
      return;
    }
    const engine::Failure& failure = *recording_.last_failure;
    Aspects aspects;
    if (wanted.type) aspects.add_text("type", std::string(name_of(*wanted.type)), name_of(failure.error.type));
    if (wanted.message) aspects.add_piece("message", *wanted.message, failure.error.message);
    aspects.add_text("step", wanted.step, failure.step);
    compare("error", Value::object(aspects.expected), Value::object(aspects.actual));
  }

  void judge_log() {
    const auto line_with = [&](const std::string& piece) {
      return std::ranges::find_if(recording_.log, [&](const std::string& line) { return line.contains(piece); });
    };
    for (const std::string& piece : expected_.logged) {
      if (line_with(piece) == recording_.log.end()) found_.push_back("the log does not have " + json_quoted(piece));
    }
    for (const std::string& piece : expected_.not_logged) {
      const auto line = line_with(piece);
      if (line != recording_.log.end())
        found_.push_back(fmt::format("the log has {}:\n  {}", json_quoted(piece), *line));
    }
  }

  const Expectations& expected_;
  const Recording& recording_;
  std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> mismatches(const Expectations& expected, const Recording& recording) {
  if (recording.fault) return {*recording.fault};
  try {
    return Judge(expected, recording).mismatches();
  } catch (const Error& error) {
    return {"an expectation cannot be used: " + error.message};
  }
}

}  // namespace millrace::admin
