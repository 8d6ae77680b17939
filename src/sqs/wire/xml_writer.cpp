#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sqs/wire/query.hpp"
#include "sqs/wire/writer.hpp"

namespace millrace::sqs::wire {
namespace {

/// By byte; empty for one that stands for itself.
constexpr std::array<std::string_view, 256> xml_escapes = [] {
  std::array<std::string_view, 256> escapes{};
  // XML cannot hold control characters at all. No message has any, but a tag or a refused value may.
  std::fill_n(escapes.begin(), ' ', "\uFFFD");
  escapes['\t'] = escapes['\n'] = {};
  escapes['\r'] = "&#xD;";  // A parser would turn a bare one into a line feed.
  escapes['"'] = "&quot;";
  escapes['&'] = "&amp;";
  escapes['<'] = "&lt;";
  escapes['>'] = "&gt;";
  return escapes;
}();

class XmlWriter final : public FieldWriter {
 public:
  /// The whole document.
  std::string write(std::string_view root, const Description& content) {
    out_ = fmt::format(R"(<?xml version="1.0"?><{} xmlns="http://queue.amazonaws.com/doc/2012-11-05/">)", root);
    content(*this);
    close(root);
    return std::move(out_);
  }

  void write_element(std::string_view name, const Description& content) {
    open(name);
    const std::size_t start = out_.size();
    content(*this);
    if (out_.size() == start) {
      out_.insert(start - 1, "/");
    } else {
      close(name);
    }
  }

  void write_text(std::string_view name, std::string_view text) override {
    open(name);
    append_escaped(text);
    close(name);
  }

 private:
  void write_literal(std::string_view name, std::string_view literal) override { write_text(name, literal); }
  // Items are repeated with nothing around them.
  void begin(const Names& /*names*/, Collection /*kind*/) override {}
  void end(Collection /*kind*/) override {}
  void write_item(const Names& names, std::string_view text) override { write_text(names.item, text); }
  void write_item(const Names& names, const Description& description) override {
    write_element(names.item, description);
  }
  void write_pair(const Names& names, std::string_view key, std::string_view text) override {
    open(names.item);
    write_text(names.key, key);
    write_text("Value", text);
    close(names.item);
  }
  void write_pair(const Names& names, std::string_view key, const Description& description) override {
    open(names.item);
    write_text(names.key, key);
    write_element("Value", description);
    close(names.item);
  }

  void open(std::string_view name) { out_.append("<").append(name).append(">"); }
  void close(std::string_view name) { out_.append("</").append(name).append(">"); }

  void append_escaped(std::string_view text) {
    std::size_t written = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
      const std::string_view escape = xml_escapes[static_cast<unsigned char>(text[index])];
      if (escape.empty()) continue;
      out_.append(text, written, index - written).append(escape);
      written = index + 1;
    }
    out_.append(text, written);
  }

  std::string out_;
};

}  // namespace

std::string write_xml(const QueryReply& reply) {
  XmlWriter xml;
  return xml.write(fmt::format("{}Response", reply.action), [&](Fields&) {
    if (reply.result) xml.write_element(fmt::format("{}Result", reply.action), reply.result);
    xml.write_element("ResponseMetadata", [&](Fields&) { xml.write_text("RequestId", reply.request_id); });
  });
}

std::string write_xml(const QueryError& error) {
  XmlWriter xml;
  return xml.write("ErrorResponse", [&](Fields&) {
    xml.write_element("Error", [&](Fields&) {
      xml.write_text("Type", error.party);
      xml.write_text("Code", error.code);
      xml.write_text("Message", error.message);
      xml.write_element("Detail", [](Fields&) {});
    });
    xml.write_text("RequestId", error.request_id);
  });
}

}  // namespace millrace::sqs::wire
