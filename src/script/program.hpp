#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "base/value.hpp"

namespace millrace::script {

/// Goes on only if `condition` gives true. Anything but a boolean fails.
struct Filter {
  std::string condition;
};

/// Assigns fields of the body by path (`total`, `customer.name`, `items[0].sku`), in order.
struct Set {
  std::vector<std::pair<std::string, std::string>> expressions_by_path;
};

/// The body of a function. What it returns becomes the body; it may also change `body`, `attributes` and `vars`.
struct Function {
  std::string source;
  /// If not empty, what it returns goes to this member of `vars` instead.
  std::string into;
};

/// Gives the values of expressions, and changes nothing.
struct Evaluate {
  std::vector<std::string> expressions;
};

struct Operation {
  std::variant<Filter, Set, Function, Evaluate> action;
  Duration timeout = 30s;
};

/// What a script sees. A member that the program does not read may be left null.
struct Scope {
  Value body;
  Value attributes;
  Value meta;
  Value vars;
  /// An object with any of `error`, `item` and `index`.
  Value locals;
  /// Null outside a saved operation.
  Value params;
};

struct Reads {
  bool body = false;
  bool attributes = false;
  bool meta = false;
  bool vars = false;
  bool locals = false;
  bool params = false;
};

struct Outcome {
  /// How many operations ran to their end and let the message go on.
  std::size_t completed = 0;
  /// The next operation was a filter that said no, or else it failed.
  bool filtered = false;
  std::optional<Error> failure;
  /// As the completed operations left them; empty where they changed nothing.
  std::optional<Value> body;
  std::optional<Value> attributes;
  std::optional<Value> vars;
  /// What a final Evaluate gave; empty for `undefined`.
  std::vector<std::optional<Value>> values;
};

struct Plan;

/// Operations that run one after another in a single visit to JavaScript. Copies are cheap.
class Program {
 public:
  /// Throws if a source or a path does not parse; syntax.hpp tells that beforehand, with the line.
  explicit Program(const std::vector<Operation>& operations);

  /// What it may look at, or change.
  Reads reads() const;
  const std::shared_ptr<const Plan>& plan() const { return plan_; }

 private:
  std::shared_ptr<const Plan> plan_;
};

}  // namespace millrace::script
