millrace_benchmark(codec_bench millrace_codec benchmark::benchmark)
