#include "pipeline/orders.hpp"

#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "base/text.hpp"

namespace millrace::bench {
namespace {

using Names = std::array<std::string_view, 6>;

/// Twelve to a KiB.
std::string line_items(const Names& names, std::size_t bytes, Random& random) {
  std::vector<std::string> items(bytes < 256 ? 0 : bytes * 12 / 1024);
  for (std::string& item : items) {
    item = fmt::format(R"({{"sku":"SKU-{:06}","name":"{}","quantity":{},"price":{}}})", random.next() % 1'000'000,
                       names.at(random.next() % names.size()), 1 + random.next() % 9,
                       static_cast<double>(100 + random.next() % 20'000) / 100);
  }
  return fmt::format(R"("items":[{}])", join(items, ","));
}

std::string members(std::string_view shape, std::size_t bytes, Random& random) {
  std::string text;
  if (shape == "deep") {
    const std::size_t levels = bytes / 10;
    for (std::size_t level = 0; level < levels; ++level) text += R"("part":{)";
    return text.append(levels, '}');
  }
  if (shape == "wide") {
    for (int field = 0; text.size() + 100 < bytes; ++field)
      text += fmt::format(R"("f{}":{},)", field, random.next() % 100);
    return text + R"("last":0)";
  }
  if (shape == "unicode") return line_items({"鋼製金具", "Полка", "طاولة", "🪑🛋️", "Λάμπα", "나사못"}, bytes, random);
  return line_items({"Steel bracket", "Oak shelf", "Café table", "Linen cover", "Desk lamp", "Hex bolt, 6 mm"}, bytes,
                    random);
}

}  // namespace

OrderText make_order(std::string_view shape, std::size_t bytes, Random& random) {
  const double total = static_cast<double>(100 + random.next() % 1'000'000) / 100;
  std::string tail = fmt::format(R"(","customer":"c-{}",{},"total":{},"note":")", random.next() % 100'000,
                                 members(shape, bytes, random), total);
  while (body_head.size() + number_digits + tail.size() + 2 < bytes)
    tail += static_cast<char>('a' + random.next() % 26);
  return {tail + R"("})", total};
}

}  // namespace millrace::bench
