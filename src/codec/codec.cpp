#include "codec/codec.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/encodings.hpp"

namespace millrace::codec {
namespace {

/// Has either `decode_whole` or `line_decoder`.
struct Codec {
  Records (*decode_whole)(const Value&, const Format&);
  std::unique_ptr<LineDecoder> (*line_decoder)(const Format&);
  std::string (*encode)(const Value&, const Format&);
};

const Codec& codec_of(Encoding encoding) {
  static constexpr std::array<Codec, 8> codecs{{
      {decode_json_object, nullptr, encode_json_object},
      {decode_json_array, nullptr, encode_json_array},
      {nullptr, json_lines_decoder, encode_json_lines},
      {nullptr, csv_decoder, encode_csv},
      {nullptr, string_line_decoder, encode_string_line},
      {decode_text, nullptr, encode_text},
      {decode_xml, nullptr, encode_xml},
      {decode_auto, nullptr, encode_text},
  }};
  return codecs.at(static_cast<std::size_t>(encoding));
}

Records decode_checked_text(const Value& text, const Format& format) {
  const Codec& codec = codec_of(format.encoding);
  if (codec.decode_whole != nullptr) return codec.decode_whole(text, format);
  Records records;
  codec.line_decoder(format)->read(text, true, records);
  return records;
}

bool fits(const Value& text, Encoding encoding) {
  try {
    const Records records = decode_checked_text(text, {.encoding = encoding});
    // Any few lines of prose are a table of one column.
    return !records.empty() && (encoding != Encoding::csv || records.front().members().size() > 1);
  } catch (const Error&) {
    return false;
  }
}

std::optional<Encoding> encoding_that_fits(const Value& text, Encoding tried) {
  const std::string_view content = trim(text.bytes());
  std::vector<Encoding> candidates{Encoding::csv};
  if (content.starts_with('<')) candidates = {Encoding::xml};
  if (content.starts_with('{') || content.starts_with('[')) {
    candidates = {Encoding::json_object, Encoding::json_array, Encoding::json_lines};
  }
  for (const Encoding candidate : candidates) {
    if (candidate != tried && fits(text, candidate)) return candidate;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_option(std::string problem, std::string fix) {
  throw Error(ErrorType::configuration, std::move(problem), std::move(fix));
}

}  // namespace

std::span<const std::string_view> encoding_names() {
  static constexpr std::array<std::string_view, 8> names{"json_object", "json_array", "json_lines", "csv",
                                                         "string_line", "text",       "xml",        "auto"};
  return names;
}

std::string_view name_of(Encoding encoding) {
  return encoding_names()[static_cast<std::size_t>(encoding)];
}

void validate(const Format& format) {
  if (format.delimiter && (format.delimiter->size() != 1 || format.delimiter->find_first_of("\"\r\n") == 0)) {
    refuse_option("`delimiter` must be one ASCII character, and not a double quote or a line break",
                  R"(Write it as ";" or "|", or as "\t" in double quotes for a tab.)");
  }
  if (format.skip_rows < 0) refuse_option("`skip_rows` is negative", "Give the number of rows above the header.");
  if (std::set(format.columns.begin(), format.columns.end()).size() != format.columns.size()) {
    refuse_option("`columns` holds a name twice", "Give each column a name of its own.");
  }
}

bool is_single_record(Encoding encoding) {
  return encoding != Encoding::json_array && codec_of(encoding).line_decoder == nullptr;
}

std::vector<Value> decode(const Value& body, const Format& format) {
  require_utf8(body.bytes());
  const Value text = body.string_within(without_byte_order_mark(body.bytes()));
  try {
    return decode_checked_text(text, format);
  } catch (Error& error) {
    if (error.type != ErrorType::decode) throw;
    if (const std::optional<Encoding> fitting = encoding_that_fits(text, format.encoding)) {
      error.solution = fmt::format("Set `encoding: {}`, which fits this body.", name_of(*fitting));
    }
    throw;
  }
}

std::string encode(const Value& value, const Format& format) {
  return codec_of(format.encoding).encode(value, format);
}

std::unique_ptr<LineDecoder> line_decoder(const Format& format) {
  const Codec& codec = codec_of(format.encoding);
  return codec.line_decoder != nullptr ? codec.line_decoder(format) : nullptr;
}

Records records_of(const Value& value) {
  return value.kind() == Value::Kind::array ? value.elements() : Records{value};
}

}  // namespace millrace::codec
