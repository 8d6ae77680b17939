find_package(ZLIB REQUIRED)

millrace_tests(codec millrace_codec ZLIB::ZLIB)
