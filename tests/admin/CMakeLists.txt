millrace_tests(admin millrace_admin)
