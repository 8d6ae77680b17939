#pragma once

#include <cstddef>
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
std::string_view name_of(Encoding encoding);

struct Format {
  Encoding encoding = Encoding::json_object;
  // For csv
  std::optional<std::string> delimiter;
  int skip_rows = 0;
  std::vector<std::string> columns;
  // For xml
  std::vector<std::string> arrays;
  /// The element that `encode` puts around a record.
  std::string root = "root";
};

constexpr int max_nesting = 1000;
constexpr std::size_t max_records = 1'000'000;

/// Throws a configuration Error for options that could never work.
void validate(const Format& format);

/// True if a body gives exactly one record, which stands for all of it.
bool is_single_record(Encoding encoding);

/// All of the records in `body`, a string, or else an Error that gives the place and the fix and quotes nothing.
std::vector<Value> decode(const Value& body, const Format& format);

/// The inverse. For an encoding of many records, `value` is an array of them, or just one.
std::string encode(const Value& value, const Format& format);

}  // namespace millrace::codec
