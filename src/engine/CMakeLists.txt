find_package(yaml-cpp REQUIRED)

millrace_library(engine
  PUBLIC millrace_delivery millrace_codec millrace_script millrace_sqs millrace_aws millrace_net
  PRIVATE yaml-cpp)
