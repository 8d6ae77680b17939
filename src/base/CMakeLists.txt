find_package(spdlog REQUIRED)

millrace_library(base
  PUBLIC fmt::fmt Boost::json Threads::Threads
  PRIVATE spdlog::spdlog OpenSSL::Crypto simdjson::simdjson)
