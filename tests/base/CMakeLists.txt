millrace_tests(base millrace_base)
