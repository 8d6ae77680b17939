find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)

millrace_library(codec
  PUBLIC millrace_base millrace_sqs
  PRIVATE millrace_net simdjson::simdjson pugixml::pugixml ZLIB::ZLIB)
