#pragma once

#include <functional>
#include <map>

#include "base/json_writer.hpp"
#include "base/task.hpp"
#include "codec/json_fields.hpp"
#include "net/http.hpp"

/// The console's API. console/src/api/types.ts has the shape of every request and reply.
namespace millrace::admin {

/// A failure that has an HTTP status of its own.
struct Refusal : std::exception {
  Refusal(int code, std::string_view category, std::string text, std::string fix)
      : status(code), type(category), message(std::move(text)), solution(std::move(fix)) {}
  explicit Refusal(const Error& error);

  const char* what() const noexcept override { return message.c_str(); }
  net::HttpResponse response() const;

  int status;
  std::string type;
  std::string message;
  std::string solution;
};

Refusal read_only_refusal();
net::HttpResponse json_response(int status, std::string body);
/// As a `Fault`.
void write_fault(JsonWriter& out, const Error& error);

/// An object of a request. A member that is missing or of the wrong type is an `invalid_request` Error that names it.
class Arguments {
 public:
  explicit Arguments(const Value& object) : fields_(object) {}

  bool has(std::string_view name) const { return fields_.value(name).kind() != Value::Kind::null; }
  std::string text(std::string_view name) const;
  std::optional<std::string> optional_text(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::uint64_t number(std::string_view name, std::uint64_t least, std::uint64_t most) const;
  Arguments object(std::string_view name) const;
  std::vector<Arguments> objects(std::string_view name) const;
  /// Empty if it is left out.
  std::map<std::string, std::string> texts(std::string_view name) const;

 private:
  Value of_kind(std::string_view name, Value::Kind kind) const;

  codec::JsonFields fields_;
};

struct Route {
  /// `GET /api/session`
  std::string_view call;
  /// Read-only mode refuses it.
  bool changes = false;
  /// Gives JSON. The arguments outlive the task.
  std::function<Task<std::string>(const Arguments&)> answer;
};

using Routes = std::vector<Route>;

/// A Route's `answer` that is a member of `part`, which it then keeps alive.
template <class Part>
auto answered_by(std::shared_ptr<Part> part, Task<std::string> (Part::*member)(const Arguments&)) {
  return [part = std::move(part), member](const Arguments& arguments) { return (*part.*member)(arguments); };
}

}  // namespace millrace::admin
