pkg_check_modules(JavaScriptCore REQUIRED IMPORTED_TARGET javascriptcoregtk-4.1)

# The files in js/ share one scope, in this order, and are built into the program as one string.
set(runtime "")
foreach(name errors json sandbox shared message batch)
  file(READ js/${name}.js text)
  string(APPEND runtime "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS js/${name}.js)
endforeach()
file(CONFIGURE OUTPUT runtime.inc CONTENT [[R"js((function (progress, limits) { "use strict"; @runtime@ }))js"]] @ONLY)

millrace_library(script
  PUBLIC millrace_base
  PRIVATE PkgConfig::JavaScriptCore Boost::url simdjson::simdjson)
target_include_directories(millrace_script PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
if(MILLRACE_SANITIZERS)
  target_link_options(millrace_script INTERFACE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hidden_symbols.map)
endif()
