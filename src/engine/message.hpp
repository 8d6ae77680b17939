#pragma once

#include <optional>
#include <string_view>

#include "base/value.hpp"
#include "sqs/message.hpp"

namespace millrace::engine {

/// One record on its way through the steps. Its `meta` comes from its Source.
class Message {
 public:
  const Value& body() const { return body_; }
  void set_body(Value body) {
    body_ = std::move(body);
    verbatim_.reset();
  }
  /// `verbatim` is the text that `body` was decoded from, which is what gets sent on until a step changes the body.
  void set_body(Value body, Value verbatim) {
    body_ = std::move(body);
    verbatim_ = std::move(verbatim);
  }
  std::string_view bytes_to_send() const { return (verbatim_ ? *verbatim_ : body_).bytes(); }
  /// True if `bytes_to_send` is JSON.
  bool sends_json() const;

  sqs::MessageAttributes attributes;
  /// These two are objects, or null while they are empty.
  Value vars;
  /// `error`, `item` and `index`.
  Value locals;
  /// Null outside a saved operation.
  Value params;
  /// `meta.sqs`, from the last SQS step.
  struct SqsMeta {
    std::string_view operation;
    std::string queue_url;
    std::size_t count = 0;
    bool auto_deleted = false;
    std::size_t deleted = 0;

    bool operator==(const SqsMeta&) const = default;
  };
  std::optional<SqsMeta> sqs;

 private:
  Value body_;
  std::optional<Value> verbatim_;
};

/// A copy of `object`, which may be null, in which `name` is `value`.
Value with_member(const Value& object, std::string_view name, Value value);

}  // namespace millrace::engine
