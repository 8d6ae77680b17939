millrace_library(net PUBLIC millrace_base PRIVATE Boost::url OpenSSL::SSL)
target_compile_definitions(millrace_net PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
