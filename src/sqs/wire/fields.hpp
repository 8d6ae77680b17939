#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sqs/requests.hpp"

namespace millrace::sqs::wire {

/// The most items in one list or map of a request or a reply.
inline constexpr std::size_t max_items = 10'000;

/// What the protocols call a list or a map.
struct Names {
  /// `Tags`
  std::string_view json;
  /// `Tag`: Query and XML repeat each item under this name.
  std::string_view item;
  /// What they call the key of a map's item.
  std::string_view key = "Name";
};

/// One protocol, in one direction. A shape shows it each of its members; a reader fills them in, and a writer writes
/// those that are not empty. So a shape is described once, and knows no protocol.
class Fields {
 public:
  /// Describes the item at an index. A reader's indexes rise from 0, and it may ask for each more than once.
  using DescribeItem = std::function<void(Fields&, std::size_t index)>;

  virtual ~Fields() = default;

  virtual void text(std::string_view name, std::string& value) = 0;
  virtual void text(std::string_view name, std::optional<std::string>& value) = 0;
  /// Text whose characters are checked later, so a reader lets through even half of a surrogate pair.
  virtual void content(std::string_view name, std::string& value) { text(name, value); }
  virtual void number(std::string_view name, std::optional<int>& value) = 0;
  virtual void number(std::string_view name, std::optional<std::int64_t>& value) = 0;
  virtual void flag(std::string_view name, bool& value) = 0;
  /// A reader appends.
  virtual void texts(const Names& names, std::vector<std::string>& values) = 0;
  virtual void map(const Names& names, StringMap& values) = 0;
  virtual void map(const Names& names, MessageAttributes& values) = 0;
  virtual void map(const Names& names, SystemAttributes& values) = 0;
  virtual void list(const Names& names, std::size_t size, const DescribeItem& describe_item) = 0;
};

/// Shows the members of one shape.
using Description = std::function<void(Fields&)>;

/// A message attribute as it travels: binary values are base64, under a name of their own.
struct AttributeValue {
  std::string data_type;
  std::string string_value;
  std::string binary_value;

  static AttributeValue from(const MessageAttribute& attribute);
  /// Its value is empty if it came under the name that does not fit its type.
  MessageAttribute decode() &&;
};

void describe(Fields& fields, AttributeValue& value);

/// Calls `visit` with the name and the text of each one that is set.
void for_each_attribute(const SystemAttributes& attributes,
                        const std::function<void(std::string_view name, std::string_view text)>& visit);
/// Ignores a name that it does not know.
void set_attribute(SystemAttributes& attributes, std::string_view name, std::string_view text);

/// What readers throw.
Error malformed(std::string message);
/// Throws if a list or a map that has `size` items can take no more.
void check_room(std::size_t size);

}  // namespace millrace::sqs::wire
