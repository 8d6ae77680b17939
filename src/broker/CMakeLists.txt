pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

millrace_library(broker
  PUBLIC millrace_sqs millrace_net
  PRIVATE PkgConfig::sqlite PkgConfig::xxhash)
