#include <string>

#include <dlfcn.h>
#include <gtest/gtest.h>

namespace millrace::script {
namespace {

/// The file that holds what the library's calls to `symbol` resolve to.
std::string home_of(const char* symbol) {
  Dl_info place{};
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &place) != 0 ? place.dli_fname : "nowhere";
}

TEST(JavaScriptCore, CallsOurThreadStopsInPlaceOfItsOwn) {
  EXPECT_TRUE(home_of("_ZN3JSC7VMTraps25requestThreadStopIfNeededEj").ends_with("script_tests"));
  EXPECT_TRUE(home_of("_ZN3JSC7VMTraps24cancelThreadStopIfNeededEv").ends_with("script_tests"));
}

}  // namespace
}  // namespace millrace::script
