cmake_minimum_required(VERSION 4.4)
project(millrace VERSION 0.1.0 DESCRIPTION "A pipeline engine for Amazon SQS" LANGUAGES CXX)

option(MILLRACE_TESTS "Build the tests" OFF)
option(MILLRACE_BENCHMARKS "Add the benchmark programs (target: benchmarks)" OFF)
set(MILLRACE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)

# Each layer includes only those before it.
set(layers base net aws sqs broker delivery codec script engine nodes admin cli)
foreach(layer IN LISTS layers)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/packaging.cmake)

if(MILLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MILLRACE_BENCHMARKS)
  add_subdirectory(bench)
endif()
