#include <dlfcn.h>
#include <gtest/gtest.h>

namespace millrace::script {
namespace {

TEST(JavaScriptCore, CallsOurStopRequestInPlaceOfItsOwn) {
  using Request = void (*)(void* traps, unsigned event);
  const auto request = reinterpret_cast<Request>(dlsym(RTLD_DEFAULT, "_ZN3JSC7VMTraps25requestThreadStopIfNeededEj"));
  ASSERT_NE(request, nullptr);
  // This is what the library's own calls resolve to. Its version, which can abort, would read the traps.
  request(nullptr, 4);
}

}  // namespace
}  // namespace millrace::script
