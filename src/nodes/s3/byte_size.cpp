#include "nodes/s3/byte_size.hpp"

#include <map>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace millrace::nodes {

void convert(ByteSize& to, const engine::Conversion& from) {
  static const std::map<std::string, double> units{{"", 1},      {"b", 1},        {"kb", 1e3}, {"kib", 0x1p10},
                                                   {"mb", 1e6},  {"mib", 0x1p20}, {"gb", 1e9}, {"gib", 0x1p30},
                                                   {"tb", 1e12}, {"tib", 0x1p40}};
  const std::string_view text = trim(from.value.bytes());
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::optional<double> count = parse_number<double>(digits);
  const auto unit = units.find(to_lower(trim(text.substr(digits.size()))));
  if (!count || unit == units.end() || *count * unit->second > 0x1p60) {
    throw Error(ErrorType::configuration, fmt::format("`{}` must be a size, such as 256KiB, 64MB or 10GiB", from.name));
  }
  to.bytes = static_cast<std::uint64_t>(*count * unit->second);
}

}  // namespace millrace::nodes
