// One line for each encoding, direction and size. Equal bytes_per_second across sizes means linear time.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "codec/codec.hpp"

namespace {

using millrace::Value;
using namespace millrace::codec;

std::string line_item(std::size_t number) {
  return fmt::format(
      R"({{"sku":"SKU-{:06}","name":"Hex bolt, zinc plated M{}","quantity":{},"price":{}.95,"gift":false}})", number,
      number % 20, 1 + number % 9, number % 300);
}

/// An order, or just its line items for an encoding of many records.
Value sample(Encoding encoding, std::size_t items) {
  std::string list = "[";
  for (std::size_t number = 0; number < items; ++number) list.append(line_item(number)) += ',';
  list.back() = ']';
  if (!is_single_record(encoding)) return Value::from_json(list);
  return Value::from_json(R"({"id":9007199254740993,"customer":"c-1042","placed":"2026-03-01T09:30:00Z","items":)" +
                          list + "}");
}

Value sample_of_size(const Format& format, std::size_t bytes) {
  const std::size_t hundred_items = encode(sample(format.encoding, 100), format).size();
  return sample(format.encoding, bytes * 100 / hundred_items);
}

void measure(benchmark::State& state, const Format& format, bool decoding) {
  const Value value = sample_of_size(format, state.range());
  const Value body = Value::string(encode(value, format));
  for ([[maybe_unused]] const auto iteration : state) {
    if (decoding) {
      benchmark::DoNotOptimize(decode(body, format));
    } else {
      benchmark::DoNotOptimize(encode(value, format));
    }
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(body.bytes().size()));
}

}  // namespace

int main(int argc, char** argv) {
  for (const bool decoding : {true, false}) {
    for (std::size_t index = 0; index < encoding_names().size(); ++index) {
      const Format format{.encoding = static_cast<Encoding>(index)};
      const std::string name = fmt::format("{}/{}", decoding ? "decode" : "encode", name_of(format.encoding));
      benchmark::RegisterBenchmark(name.c_str(), measure, format, decoding)
          ->Arg(1 << 10)
          ->Arg(1 << 20)
          ->Arg(10 << 20)
          ->MinTime(0.15)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
