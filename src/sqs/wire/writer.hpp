#pragma once

#include "sqs/wire/fields.hpp"

namespace millrace::sqs::wire {

/// What the writers share: whatever is empty is left out, and the three kinds of map become one.
class FieldWriter : public Fields {
 public:
  void text(std::string_view name, std::string& value) final;
  void text(std::string_view name, std::optional<std::string>& value) final;
  void number(std::string_view name, std::optional<int>& value) final;
  void number(std::string_view name, std::optional<std::int64_t>& value) final;
  void flag(std::string_view name, bool& value) final;
  void texts(const Names& names, std::vector<std::string>& values) final;
  void map(const Names& names, StringMap& values) final;
  void map(const Names& names, MessageAttributes& values) final;
  void map(const Names& names, SystemAttributes& values) final;
  void list(const Names& names, std::size_t size, const DescribeItem& describe_item) final;

 protected:
  enum class Collection { list, map };

  virtual void write_text(std::string_view name, std::string_view text) = 0;
  /// A number or a boolean.
  virtual void write_literal(std::string_view name, std::string_view literal) = 0;
  virtual void begin(const Names& names, Collection kind) = 0;
  virtual void end(Collection kind) = 0;
  virtual void write_item(const Names& names, std::string_view text) = 0;
  virtual void write_item(const Names& names, const Description& description) = 0;
  virtual void write_pair(const Names& names, std::string_view key, std::string_view text) = 0;
  virtual void write_pair(const Names& names, std::string_view key, const Description& description) = 0;
};

}  // namespace millrace::sqs::wire
