#include "broker/queue/content.hpp"

#include "broker/queue/bytes.hpp"

namespace millrace::broker {
namespace {

constexpr std::array content_texts{&Content::md5_of_body, &Content::body,         &Content::attributes,
                                   &Content::dedup_id,    &Content::trace_header, &Content::dead_letter_source_arn};

}  // namespace

Content Content::decode(std::string_view bytes) {
  ByteReader reader(bytes);
  Content content{.id = reader.fixed<Uuid>(), .sent_at = reader.fixed<WallTime>()};
  for (const auto text : content_texts) content.*text = reader.text();
  return content;
}

void Content::append_to(std::string& out) const {
  ByteWriter writer(out);
  writer.fixed(id).fixed(sent_at);
  for (const auto text : content_texts) writer.text(this->*text);
}

std::size_t Content::encoded_size() const {
  std::size_t size = sizeof id + sizeof sent_at;
  for (const auto text : content_texts) size += sizeof(std::uint32_t) + (this->*text).size();
  return size;
}

std::string encode_attributes(const sqs::MessageAttributes& attributes) {
  std::string bytes;
  for (const auto& [name, attribute] : attributes) {
    ByteWriter(bytes).text(name).text(attribute.data_type).text(attribute.value);
  }
  return bytes;
}

sqs::MessageAttributes decode_attributes(std::string_view bytes) {
  sqs::MessageAttributes attributes;
  for (ByteReader reader(bytes); !reader.done();) {
    const std::string_view name = reader.text();
    attributes.emplace(name, sqs::MessageAttribute{std::string(reader.text()), std::string(reader.text())});
  }
  return attributes;
}

}  // namespace millrace::broker
