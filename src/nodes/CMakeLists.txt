millrace_library(nodes PUBLIC millrace_engine)
