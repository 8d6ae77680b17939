#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/encodings.hpp"

namespace millrace::codec {
namespace {

std::string_view without_prefix(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

bool declares_namespace(std::string_view attribute) {
  return attribute == "xmlns" || attribute.starts_with("xmlns:");
}

bool is_text(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

/// An attribute, or all of an element's children that share a name.
struct XmlField {
  std::string_view name;
  pugi::xml_attribute attribute;
  std::vector<pugi::xml_node> elements;
};

class XmlReader {
 public:
  XmlReader(std::string_view xml, const Format& format) : xml_(xml), format_(format) {}

  Value read() {
    // As a fragment, so that text and further elements beside the root are seen and not dropped.
    constexpr unsigned options = pugi::parse_default | pugi::parse_doctype | pugi::parse_fragment;
    if (const std::size_t zero = xml_.find('\0'); zero != std::string_view::npos) refuse(zero, "it holds a zero byte");
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(xml_.data(), xml_.size(), options, pugi::encoding_utf8);
    if (!parsed) refuse(parsed.offset, to_lower(parsed.description()));
    write_element(root_of(document), 1);
    std::string json = json_.take();
    if (!is_utf8(json)) refuse(0, "a character reference in it names no character");
    return Value::from_json(std::move(json));
  }

 private:
  pugi::xml_node root_of(const pugi::xml_document& document) const {
    const pugi::xml_node root = document.document_element();
    for (const pugi::xml_node node : document.children()) {
      if (node.type() == pugi::node_doctype && std::string_view(node.value()).contains("<!ENTITY")) {
        throw Error(ErrorType::decode, "the XML declares entities, which are never expanded or fetched",
                    "Have the sender write their text in place.");
      }
      if (is_text(node)) refuse(node.offset_debug(), "there is text outside the root element");
      if (node.type() == pugi::node_element && node != root)
        refuse(node.offset_debug(), "there is a second root element");
    }
    if (!root) refuse(0, "there is no root element");
    return root;
  }

  void write_element(pugi::xml_node element, int depth) {
    if (depth > max_nesting) {
      throw Error(
          ErrorType::limit,
          fmt::format("the XML at {} is nested more than {} deep", place_of(xml_, element.offset_debug()), max_nesting),
          "Have the sender flatten it, or pass it on unread with `encoding: text`.");
    }
    std::string text;
    for (const pugi::xml_node child : element.children()) {
      if (is_text(child)) text += child.value();
    }
    const std::vector<XmlField> fields = fields_of(element);
    if (fields.empty() && depth > 1) {
      json_.value(text);
      return;
    }
    json_.begin_object();
    write_fields(fields, depth);
    if (!text.empty()) json_.member("#text", text);
    json_.end_object();
  }

  std::vector<XmlField> fields_of(pugi::xml_node element) const {
    std::vector<XmlField> fields;
    std::map<std::string_view, std::size_t> positions;
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (!positions.emplace(attribute.name(), 0).second) refuse(element.offset_debug(), "an attribute is repeated");
      if (!declares_namespace(attribute.name())) fields.push_back({attribute.name(), attribute});
    }
    positions.clear();
    for (const pugi::xml_node child : element.children()) {
      if (child.type() != pugi::node_element) continue;
      const auto [position, is_new] = positions.try_emplace(child.name(), fields.size());
      if (is_new) fields.push_back({child.name()});
      fields[position->second].elements.push_back(child);
    }
    return fields;
  }

  /// A prefix is the sender's whim, so it is dropped, except where that would give two fields one key.
  void write_fields(const std::vector<XmlField>& fields, int depth) {
    std::map<std::string_view, int> uses;
    for (const XmlField& field : fields) ++uses[without_prefix(field.name)];
    for (const XmlField& field : fields) {
      if (uses[without_prefix(field.name)] == 1) {
        json_.key(without_prefix(field.name));
      } else {
        json_.key(std::string(field.attribute ? "@" : "").append(field.name));
      }
      if (field.attribute) {
        json_.value(std::string_view(field.attribute.value()));
        continue;
      }
      const bool is_array = field.elements.size() > 1 || is_always_array(field.name);
      if (is_array) json_.begin_array();
      for (const pugi::xml_node child : field.elements) write_element(child, depth + 1);
      if (is_array) json_.end_array();
    }
  }

  bool is_always_array(std::string_view name) const {
    return std::ranges::any_of(
        format_.arrays, [&](const std::string& listed) { return listed == name || listed == without_prefix(name); });
  }

  [[noreturn]] void refuse(std::size_t offset, std::string_view problem) const {
    throw Error(ErrorType::decode, fmt::format("invalid XML at {}: {}", place_of(xml_, offset), problem),
                "Have the sender write well-formed XML, or take the body as it is with `encoding: text`.");
  }

  std::string_view xml_;
  const Format& format_;
  JsonWriter json_;
};

}  // namespace

Records decode_xml(const Value& text, const Format& format) {
  return {XmlReader(text.bytes(), format).read()};
}

}  // namespace millrace::codec
