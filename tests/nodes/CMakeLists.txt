millrace_tests(nodes millrace_admin)
