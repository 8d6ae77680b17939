pkg_check_modules(Prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

option(MILLRACE_CONSOLE "Build the console's app into the program; it needs npm" ON)
set(MILLRACE_CONSOLE_FOLDER ${PROJECT_BINARY_DIR}/console CACHE PATH "Where the console's app is built")

set(app ${PROJECT_SOURCE_DIR}/console)
set(inputs "")
if(MILLRACE_CONSOLE)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${app}/src/* ${app}/public/*)
  list(APPEND inputs ${app}/index.html ${app}/package.json ${app}/package-lock.json ${app}/vite.config.ts)
endif()
set(script ${PROJECT_SOURCE_DIR}/cmake/embed_console.cmake)
add_custom_command(
  OUTPUT console_assets.cpp
  COMMAND ${CMAKE_COMMAND} -DAPP=${app} -DFOLDER=${MILLRACE_CONSOLE_FOLDER} "-DINPUTS=${inputs}"
          -DOUTPUT=console_assets.cpp -P ${script}
  DEPENDS ${script} ${inputs}
  COMMENT "Building the console"
  VERBATIM)
add_library(console_assets STATIC console_assets.cpp)
target_include_directories(console_assets PRIVATE ${PROJECT_SOURCE_DIR}/src)
# The linter builds nothing, so it must not look for this source.
set_target_properties(console_assets PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

millrace_library(admin PUBLIC millrace_nodes millrace_broker PRIVATE console_assets PkgConfig::Prometheus)
target_compile_definitions(millrace_admin PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
