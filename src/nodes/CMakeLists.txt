pkg_check_modules(Kafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(Mosquitto REQUIRED IMPORTED_TARGET libmosquitto)

millrace_library(nodes PUBLIC millrace_engine PRIVATE OpenSSL::SSL PkgConfig::Kafka PkgConfig::Mosquitto)
