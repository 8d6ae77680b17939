# libFuzzer brings its own main, and only Clang has it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE millrace_admin)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
