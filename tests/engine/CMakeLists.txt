millrace_tests(engine millrace_nodes)
