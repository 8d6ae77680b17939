find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)

millrace_library(cli PUBLIC millrace_admin PRIVATE CLI11::CLI11 pugixml::pugixml)
target_compile_definitions(millrace_cli PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")

add_executable(millrace main.cpp)
target_link_libraries(millrace PRIVATE millrace_cli)
millrace_use_allocator(millrace)
set(MILLRACE_PROGRAM_FOLDER ${PROJECT_BINARY_DIR} CACHE PATH "Where the program is put")
set_target_properties(millrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${MILLRACE_PROGRAM_FOLDER})

# What is installed is linked a second time. To rewrite a program's library path on installing, CMake pads it with
# empty entries, and the one in the build folder would then load libraries from wherever it is run.
add_executable(installed_program $<TARGET_OBJECTS:millrace>)
target_link_libraries(installed_program PRIVATE millrace_cli)
millrace_use_allocator(installed_program)
set_target_properties(installed_program PROPERTIES
  OUTPUT_NAME millrace RUNTIME_OUTPUT_DIRECTORY installed BUILD_WITH_INSTALL_RPATH ON)
