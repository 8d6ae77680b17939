millrace_tests(net millrace_net)
