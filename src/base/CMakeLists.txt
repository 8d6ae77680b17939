find_package(spdlog REQUIRED)

millrace_library(base
  PUBLIC fmt::fmt Boost::json Threads::Threads
  PRIVATE spdlog::spdlog OpenSSL::Crypto simdjson::simdjson)
if(MILLRACE_SANITIZERS STREQUAL thread)
  target_compile_definitions(millrace_base PRIVATE MILLRACE_THREAD_SANITIZER)
endif()
