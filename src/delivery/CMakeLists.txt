millrace_library(delivery PUBLIC millrace_sqs)
