find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)

millrace_library(codec
  PUBLIC millrace_base
  PRIVATE Boost::url simdjson::simdjson pugixml::pugixml ZLIB::ZLIB)
