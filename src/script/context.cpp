#include "script/context.hpp"

#include <array>
#include <memory>
#include <mutex>

#include <jsc/jsc.h>
#include <sys/resource.h>

#include "base/error.hpp"

// JavaScriptCore exports these, and declares them in headers that it does not install.
// NOLINTBEGIN(readability-identifier-naming): they are its names.
extern "C" {
void JSContextGroupSetExecutionTimeLimit(JSContextGroupRef, double seconds, bool (*)(JSContextRef, void*), void* data);
void JSGlobalContextSetEvalEnabled(JSGlobalContextRef, bool enabled, JSStringRef message);
void JSSynchronousGarbageCollectForDebugging(JSContextRef);
JSObjectRef JSGetMemoryUsageStatistics(JSContextRef);
}
// NOLINTEND(readability-identifier-naming)

// These replace a pair of functions that, in JavaScriptCore 2.50, abort the process if the watchdog's timer fires just
// as a script clears the trap before it. Scripts poll for traps here, so neither has anything to do.
void request_thread_stop(void* traps, unsigned event) asm("_ZN3JSC7VMTraps25requestThreadStopIfNeededEj");
void cancel_thread_stop(void* traps) asm("_ZN3JSC7VMTraps24cancelThreadStopIfNeededEv");
void request_thread_stop(void* /*traps*/, unsigned /*event*/) {}
void cancel_thread_stop(void* /*traps*/) {}

namespace millrace::script {
namespace {

using JsString = std::unique_ptr<OpaqueJSString, decltype(&JSStringRelease)>;

JsString js_string(const char* text) {
  return {JSStringCreateWithUTF8CString(text), JSStringRelease};
}

/// JavaScriptCore reserves over 5 GiB of addresses, nearly all unused, and aborts without a word if it cannot.
void require_address_space() {
  constexpr rlim_t needed = rlim_t{6} << 30U;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= needed) continue;
    throw Error(ErrorType::configuration,
                "JavaScript needs 6 GiB of address space, and `ulimit -v` or `-d` allows less",
                "Raise that, and limit real memory with a cgroup, such as systemd's MemoryMax or a container's limit.");
  }
}

void set_options() {
  // Otherwise each look by the watchdog sends a signal, and throws away the optimised code.
  jsc_options_set_boolean("usePollingTraps", TRUE);
  // A tail call would drop the line of an error, and turn endless recursion into an endless loop.
  jsc_options_set_boolean("useTailCalls", FALSE);
  jsc_options_set_boolean("useWasm", FALSE);
  // Almost nothing outlives a batch, so waking other threads costs more than the collection does.
  jsc_options_set_boolean("useConcurrentGC", FALSE);
  jsc_options_set_uint("numberOfGCMarkers", 1);
}

JSGlobalContextRef create_context() {
  require_address_space();
  static std::once_flag once;
  std::call_once(once, set_options);
  return JSGlobalContextCreateInGroup(nullptr, nullptr);
}

}  // namespace

Context::Context() : context_(create_context()) {}

Context::~Context() {
  JSGlobalContextRelease(context_);
}

std::optional<SyntaxProblem> Context::check(const std::string& code) const {
  JSValueRef exception = nullptr;
  if (JSCheckScriptSyntax(context_, js_string(code.c_str()).get(), nullptr, 1, &exception)) return std::nullopt;
  return SyntaxProblem{.message = text_of(property(exception, "message")),
                       .line = JSValueToInt32(context_, property(exception, "line"), nullptr)};
}

JSObjectRef Context::evaluate(const std::string& code, const char* file) const {
  JSValueRef exception = nullptr;
  const JSValueRef result =
      JSEvaluateScript(context_, js_string(code.c_str()).get(), nullptr, js_string(file).get(), 1, &exception);
  if (result == nullptr) throw Error(ErrorType::internal, "JavaScript did not compile: " + text_of(exception));
  return JSValueToObject(context_, result, nullptr);
}

JSValueRef Context::call(JSValueRef function, JSValueRef first, JSValueRef second, JSValueRef third) const {
  const std::array arguments{first, second, third};
  return JSObjectCallAsFunction(context_, const_cast<JSObjectRef>(function), nullptr, arguments.size(),
                                arguments.data(), nullptr);
}

JSValueRef Context::keep(JSValueRef value) const {
  JSValueProtect(context_, value);
  return value;
}

JSValueRef Context::string(const std::string& text) const {
  return JSValueMakeString(context_, js_string(text.c_str()).get());
}

JSValueRef Context::parse(const std::string& json) const {
  return JSValueMakeFromJSONString(context_, js_string(json.c_str()).get());
}

JSValueRef Context::property(JSValueRef object, const char* name) const {
  return JSObjectGetProperty(context_, JSValueToObject(context_, object, nullptr), js_string(name).get(), nullptr);
}

std::string Context::text_of(JSValueRef value) const {
  const JsString string(JSValueToStringCopy(context_, value, nullptr), JSStringRelease);
  if (!string) return {};
  // Room for the worst case, of which only the part that is used is ever touched.
  const std::size_t room = JSStringGetMaximumUTF8CStringSize(string.get());
  const auto buffer = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t size = JSStringGetUTF8CString(string.get(), buffer.get(), room);
  return {buffer.get(), size == 0 ? 0 : size - 1};
}

void Context::check_after(double seconds, Check callback, void* data) const {
  JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(context_), seconds, callback, data);
}

void Context::forbid_eval() const {
  JSGlobalContextSetEvalEnabled(context_, false, js_string("scripts cannot run text as code").get());
}

void Context::collect_garbage() const {
  JSSynchronousGarbageCollectForDebugging(context_);
}

std::size_t Context::live_bytes() const {
  collect_garbage();
  return JSValueToUInt64(context_, property(JSGetMemoryUsageStatistics(context_), "heapSize"), nullptr);
}

}  // namespace millrace::script

/// JavaScriptCore keeps a few small tables for good, behind pointers that LeakSanitizer cannot follow.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer chose the names.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libjavascriptcoregtk";
}

extern "C" const char* __lsan_default_options() {
  return "print_suppressions=0";
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
