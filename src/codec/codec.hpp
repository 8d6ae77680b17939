#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.hpp"

namespace millrace::codec {

enum class Encoding { json_object, json_array, json_lines, csv, string_line, text, xml, automatic };

/// As a file spells them, in the order of Encoding.
std::span<const std::string_view> encoding_names();

struct Format {
  Encoding encoding = Encoding::json_object;
  // For csv
  std::optional<std::string> delimiter;
  int skip_rows = 0;
  std::vector<std::string> columns;
  // For xml
  std::vector<std::string> arrays;
};

/// True if a body gives exactly one record, which stands for all of it.
bool is_single_record(Encoding encoding);

/// All of the records in `body`, a string, or else an Error that gives the place and the fix and quotes nothing.
std::vector<Value> decode(const Value& body, const Format& format);

/// The inverse. For an encoding of many records, `value` is an array of them, or just one.
std::string encode(const Value& value, const Format& format);

}  // namespace millrace::codec
