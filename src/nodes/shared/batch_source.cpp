#include "nodes/shared/batch_source.hpp"

#include "base/digest.hpp"
#include "engine/attributes.hpp"

namespace millrace::nodes {

void BatchSource::add(const sqs::ReceivedMessage& message, const std::vector<Value>& records,
                      sqs::MessageAttributes attributes, std::optional<Value> sns) {
  records_.insert(records_.end(), records.begin(), records.end());
  owners_.resize(records_.size(), members_.size());
  members_.push_back({&message, std::move(attributes), std::move(sns)});
  handles_.insert(message.receipt_handle);
}

void BatchSource::refuse(const sqs::ReceivedMessage& message, const Failure& failure) {
  failed_.emplace(&message, Ending::failed(failure.error, failure.step));
}

void BatchSource::fail_element(std::size_t index, const Failure& failure) {
  if (index >= owners_.size()) {
    throw Error(ErrorType::invalid_request,
                fmt::format("`only` gave an index past the batch's {} records", owners_.size()));
  }
  refuse(*members_[owners_[index]].message, failure);
}

Ending BatchSource::ending_of(const sqs::ReceivedMessage& message, const Ending& run) const {
  const auto failed = failed_.find(&message);
  return failed == failed_.end() ? run : failed->second;
}

std::string_view BatchSource::id() const {
  if (id_.empty()) {
    // Of all of them: a batch that comes again with other members must not pass for a duplicate.
    std::string ids;
    for (const Member& member : members_) ids += member.message->message_id;
    id_ = "batch-" + to_hex(sha256(ids)).substr(0, 32);
  }
  return id_;
}

void BatchSource::write_meta(JsonWriter& meta) const {
  trigger_.write_queue_meta(meta);
  meta.key("messages").begin_array();
  for (const std::size_t owner : owners_) {
    write_message_meta(meta.begin_object(), *members_[owner].message);
    if (members_[owner].sns) meta.member("sns", *members_[owner].sns);
    meta.member("attributes", attributes_as_value(members_[owner].attributes)).end_object();
  }
  meta.end_array();
}

std::vector<std::string> BatchSource::receipt_handles() const {
  std::vector<std::string> handles;
  for (const Member& member : members_) {
    if (!failed_.contains(member.message)) handles.push_back(member.message->receipt_handle);
  }
  return handles;
}

std::optional<Holding> BatchSource::holding(const std::string& receipt_handle) const {
  return handles_.contains(receipt_handle) ? trigger_.holding() : Source::holding(receipt_handle);
}

}  // namespace millrace::nodes
