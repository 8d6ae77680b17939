millrace_library(sqs PUBLIC millrace_net PRIVATE simdjson::simdjson)
