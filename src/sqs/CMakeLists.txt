millrace_library(sqs PUBLIC millrace_base PRIVATE simdjson::simdjson)
