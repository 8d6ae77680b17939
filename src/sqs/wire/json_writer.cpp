#include "base/json_writer.hpp"

#include "sqs/wire/json.hpp"
#include "sqs/wire/query.hpp"
#include "sqs/wire/writer.hpp"

namespace millrace::sqs::wire {
namespace {

class JsonFieldWriter : public FieldWriter {
 public:
  explicit JsonFieldWriter(JsonWriter& out) : out_(out) {}

  void write_object(const Description& description) {
    out_.begin_object();
    description(*this);
    out_.end_object();
  }

 protected:
  void write_text(std::string_view name, std::string_view text) override { out_.member(name, text); }
  void write_literal(std::string_view name, std::string_view literal) override { out_.key(name).raw(literal); }
  void begin(const Names& names, Collection kind) override {
    out_.key(names.json);
    kind == Collection::list ? out_.begin_array() : out_.begin_object();
  }
  void end(Collection kind) override { kind == Collection::list ? out_.end_array() : out_.end_object(); }
  void write_item(const Names& /*names*/, std::string_view text) override { out_.value(text); }
  void write_item(const Names& /*names*/, const Description& description) override { write_object(description); }
  void write_pair(const Names& /*names*/, std::string_view key, std::string_view text) override {
    out_.member(key, text);
  }
  void write_pair(const Names& /*names*/, std::string_view key, const Description& description) override {
    out_.key(key);
    write_object(description);
  }

  JsonWriter& out() { return out_; }

 private:
  JsonWriter& out_;
};

/// A map is a list of pairs, as in XML, and two lists have names of their own.
class QueryJsonWriter final : public JsonFieldWriter {
 public:
  using JsonFieldWriter::JsonFieldWriter;

 private:
  void begin(const Names& names, Collection /*kind*/) override {
    std::string_view name = names.json;
    if (name == "Messages") name = "messages";
    if (name == "QueueUrls") name = "queueUrls";
    out().key(name).begin_array();
  }
  void end(Collection /*kind*/) override { out().end_array(); }
  void write_pair(const Names& names, std::string_view key, std::string_view text) override {
    out().begin_object().member(names.key, key).member("Value", text).end_object();
  }
  void write_pair(const Names& names, std::string_view key, const Description& description) override {
    out().begin_object().member(names.key, key).key("Value");
    write_object(description);
    out().end_object();
  }
};

}  // namespace

std::string write_json(const Description& description) {
  JsonWriter out;
  JsonFieldWriter(out).write_object(description);
  return out.take();
}

std::string write_query_json(const QueryReply& reply) {
  const std::string action(reply.action);
  JsonWriter out;
  out.begin_object().key(action + "Response").begin_object();
  if (reply.result) QueryJsonWriter(out.key(action + "Result")).write_object(reply.result);
  out.key("ResponseMetadata").begin_object().member("RequestId", reply.request_id).end_object();
  return out.end_object().end_object().take();
}

std::string write_query_json(const QueryError& error) {
  JsonWriter out;
  out.begin_object().key("Error").begin_object();
  out.member("Code", error.code).member("Message", error.message).member("Type", error.party).end_object();
  return out.member("RequestId", error.request_id).end_object().take();
}

}  // namespace millrace::sqs::wire
