#pragma once

#include "engine/spec/fields.hpp"

namespace millrace::engine {

/// A message for a trigger, or one that waits on a queue.
struct Sample {
  void describe(Fields& fields);
  void check(Check& check) const;

  std::optional<Value> body;
  Entries<Value> attributes;
  std::string group_id;
  std::string dedup_id;
  std::string path;
  Entries<std::string> headers;
  Entries<Value> meta;
};

/// A list, which may be written as its only element.
template <class T>
struct OneOrMore : std::vector<T> {};

template <class T>
void shape(FieldType& type, const OneOrMore<T>& /*member*/) {
  shape(type, std::vector<T>{});
  type.one_or_more = true;
}

template <class T>
void read(OneOrMore<T>& to, const Input& input) {
  if (input.yaml.is(Yaml::Kind::list) || input.yaml.is(Yaml::Kind::null)) {
    read_children(input, Yaml::Kind::list, [&](const Input& child) { read(to.emplace_back(), child); });
  } else {
    read(to.emplace_back(), {input.yaml, input.name, input.type.element.front(), input.loader});
  }
}

struct MockError {
  void describe(Fields& fields);

  ErrorType type = ErrorType::failed;
  std::string message = "a mock failed";
  std::string aws_code;
  std::optional<int> status;
};

/// What one attempt at a step gives, in place of running it.
struct Mock {
  void describe(Fields& fields);
  void check(Check& check) const;

  std::optional<Value> result;
  std::optional<MockError> error;
  bool drop = false;
};

struct ExpectedBody {
  void describe(Fields& fields);

  std::optional<Value> body;
  std::optional<Value> contains;
};

struct ExpectedMessage : ExpectedBody {
  void describe(Fields& fields);

  std::optional<Entries<Value>> attributes;
  std::optional<std::string> group_id;
  std::optional<std::string> dedup_id;
  std::optional<Seconds> delay;
};

struct ExpectedReply : ExpectedBody {
  void describe(Fields& fields);

  std::optional<int> status;
  Entries<std::string> headers;
};

struct ExpectedError {
  void describe(Fields& fields);

  std::optional<ErrorType> type;
  std::optional<std::string> message;
  std::optional<std::string> step;
};

struct Expectations {
  enum class Outcome { succeeded, dropped, failed };

  void describe(Fields& fields);

  OneOrMore<Outcome> outcome;
  std::optional<ExpectedError> error;
  OneOrMore<int> deliveries;
  Entries<OneOrMore<ExpectedMessage>> sent;
  Entries<OneOrMore<ExpectedMessage>> left;
  Entries<OneOrMore<Value>> calls;
  OneOrMore<ExpectedReply> reply;
  std::optional<std::vector<Value>> printed;
  std::vector<std::string> logged;
  std::vector<std::string> not_logged;
};

std::string_view name_of(Expectations::Outcome outcome);

/// An entry of the file's `tests`.
struct TestDefinition {
  void describe(Fields& fields);
  void check(Check& check);

  std::string name;
  Position at;
  /// Once it is read, never empty.
  std::string pipeline;
  std::vector<std::string> also_run;
  OneOrMore<Sample> input;
  Entries<OneOrMore<Sample>> waiting;
  Entries<OneOrMore<Mock>> mocks;
  std::optional<Duration> run_for;
  Expectations expect;
};

/// Adds it to the file, whose pipelines have been read.
void read_test(const Input& input);

}  // namespace millrace::engine
