#include "sqs/message.hpp"

#include "base/digest.hpp"

namespace millrace::sqs {
namespace {

void append_with_length(std::string& out, std::string_view bytes) {
  for (const unsigned shift : {24U, 16U, 8U, 0U}) out += static_cast<char>(bytes.size() >> shift);
  out += bytes;
}

}  // namespace

std::size_t message_size(std::string_view body, const MessageAttributes& attributes) {
  std::size_t size = body.size();
  for (const auto& [name, attribute] : attributes) {
    size += name.size() + attribute.data_type.size() + attribute.value.size();
  }
  return size;
}

std::string md5_of_attributes(const MessageAttributes& attributes) {
  if (attributes.empty()) return {};
  std::string encoded;
  for (const auto& [name, attribute] : attributes) {
    append_with_length(encoded, name);
    append_with_length(encoded, attribute.data_type);
    encoded += attribute.is_binary() ? '\2' : '\1';
    append_with_length(encoded, attribute.value);
  }
  return to_hex(md5(encoded));
}

}  // namespace millrace::sqs
