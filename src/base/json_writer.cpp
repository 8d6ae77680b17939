#include "base/json_writer.hpp"

#include <array>
#include <cmath>

#include <boost/json/serializer.hpp>
#include <fmt/core.h>

namespace millrace {
namespace {

/// With no early exit, so that the compiler checks many bytes at once.
bool needs_escaping(std::string_view text) {
  unsigned char found = 0;
  for (const unsigned char byte : text) found |= static_cast<unsigned char>(byte < ' ' || byte == '"' || byte == '\\');
  return found != 0;
}

}  // namespace

void append_json_quoted(std::string& out, std::string_view text) {
  // Most are short keys and ids, for which starting the serializer would be most of the work.
  constexpr std::size_t short_text = 64;
  if (text.size() <= short_text && !needs_escaping(text)) {
    (out += '"').append(text) += '"';
    return;
  }
  thread_local boost::json::serializer serializer;
  serializer.reset(boost::json::string_view(text));
  std::array<char, 4096> chunk;
  while (!serializer.done()) out += serializer.read(chunk.data(), chunk.size());
}

std::string json_quoted(std::string_view text) {
  std::string quoted;
  append_json_quoted(quoted, text);
  return quoted;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  separate();
  append_json_quoted(out_, text);
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return raw(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  out_ += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  after_value_ = true;
  return *this;
}

void JsonWriter::separate() {
  if (after_value_) out_ += ',';
  after_value_ = true;
}

}  // namespace millrace
