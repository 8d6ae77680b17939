#include "base/json_writer.hpp"

#include "sqs/wire/json.hpp"
#include "sqs/wire/writer.hpp"

namespace millrace::sqs::wire {
namespace {

class JsonFieldWriter final : public FieldWriter {
 public:
  explicit JsonFieldWriter(JsonWriter& out) : out_(out) {}

  void write_object(const Description& description) {
    out_.begin_object();
    description(*this);
    out_.end_object();
  }

 private:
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

  JsonWriter& out_;
};

}  // namespace

std::string write_json(const Description& description) {
  JsonWriter out;
  JsonFieldWriter(out).write_object(description);
  return out.take();
}

}  // namespace millrace::sqs::wire
