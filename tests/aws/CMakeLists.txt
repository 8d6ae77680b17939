millrace_tests(aws millrace_aws)
