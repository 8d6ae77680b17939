millrace_library(sqs PUBLIC millrace_aws PRIVATE simdjson::simdjson)
