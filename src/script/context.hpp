#pragma once

#include <optional>
#include <string>

#include <JavaScriptCore/JavaScript.h>

#include "script/syntax.hpp"

namespace millrace::script {

/// A JavaScriptCore virtual machine with one global object. The collector finds values on the stack by itself; one
/// that is held anywhere else must be reachable from a `keep`.
class Context {
 public:
  Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  JSGlobalContextRef get() const { return context_; }

  /// Texts are UTF-8, with no NUL.
  std::optional<SyntaxProblem> check(const std::string& code) const;
  /// Runs code that gives an object. `file` names it in stack traces.
  JSObjectRef evaluate(const std::string& code, const char* file) const;
  /// Null if it threw, or was stopped.
  JSValueRef call(JSValueRef function, JSValueRef first = nullptr, JSValueRef second = nullptr,
                  JSValueRef third = nullptr) const;
  /// For as long as the context lives.
  JSValueRef keep(JSValueRef value) const;

  JSValueRef string(const std::string& text) const;
  JSValueRef number(double value) const { return JSValueMakeNumber(context_, value); }
  JSValueRef parse(const std::string& json) const;
  JSValueRef property(JSValueRef object, const char* name) const;
  std::string text_of(JSValueRef value) const;

  /// `check` is called on the script's own thread once it has run for `seconds`, and stops it by giving true.
  using Check = bool (*)(JSContextRef, void* data);
  void check_after(double seconds, Check callback, void* data) const;
  void forbid_eval() const;
  void collect_garbage() const;
  /// Slow: it visits every object.
  std::size_t live_bytes() const;

 private:
  JSGlobalContextRef context_;
};

}  // namespace millrace::script
