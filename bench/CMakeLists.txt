find_package(benchmark REQUIRED)

add_custom_target(benchmarks)
millrace_add_subfolders()
