millrace_tests(sqs millrace_sqs)
