#include "sqs/wire/writer.hpp"

#include <utility>

namespace millrace::sqs::wire {

void FieldWriter::text(std::string_view name, std::string& value) {
  if (!value.empty()) write_text(name, value);
}

void FieldWriter::text(std::string_view name, std::optional<std::string>& value) {
  if (value) write_text(name, *value);
}

void FieldWriter::number(std::string_view name, std::optional<int>& value) {
  if (value) write_literal(name, std::to_string(*value));
}

void FieldWriter::number(std::string_view name, std::optional<std::int64_t>& value) {
  if (value) write_literal(name, std::to_string(*value));
}

void FieldWriter::flag(std::string_view name, bool& value) {
  write_literal(name, value ? "true" : "false");
}

void FieldWriter::texts(const Names& names, std::vector<std::string>& values) {
  if (values.empty()) return;
  begin(names, Collection::list);
  for (const std::string& value : values) write_item(names, value);
  end(Collection::list);
}

void FieldWriter::map(const Names& names, StringMap& values) {
  if (values.empty()) return;
  begin(names, Collection::map);
  for (const auto& [key, value] : values) write_pair(names, key, value);
  end(Collection::map);
}

void FieldWriter::map(const Names& names, MessageAttributes& values) {
  if (values.empty()) return;
  begin(names, Collection::map);
  for (const auto& [key, attribute] : values) {
    AttributeValue value = AttributeValue::from(attribute);
    write_pair(names, key, [&](Fields& fields) { describe(fields, value); });
  }
  end(Collection::map);
}

void FieldWriter::map(const Names& names, SystemAttributes& values) {
  bool begun = false;
  const auto write = [&](std::string_view key, std::string_view value) {
    if (!std::exchange(begun, true)) begin(names, Collection::map);
    write_pair(names, key, value);
  };
  for_each_attribute(values, std::cref(write));
  if (begun) end(Collection::map);
}

void FieldWriter::list(const Names& names, std::size_t size, const DescribeItem& describe_item) {
  if (size == 0) return;
  begin(names, Collection::list);
  for (std::size_t index = 0; index < size; ++index) {
    write_item(names, [&](Fields& fields) { describe_item(fields, index); });
  }
  end(Collection::list);
}

}  // namespace millrace::sqs::wire
