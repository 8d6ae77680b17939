#include <unordered_map>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/csv_row.hpp"
#include "codec/encodings.hpp"

namespace millrace::codec {
namespace {

/// Also with a decimal comma or grouped digits.
bool is_signed_number(std::string_view text) {
  if (!text.starts_with('-') && !text.starts_with('+')) return false;
  const std::size_t end = text.find_first_not_of("0123456789.,", 1);
  if (end == std::string_view::npos) return true;
  return end > 1 && (text[end] == 'e' || text[end] == 'E') && parse_number<double>(text.substr(1));
}

bool would_run_as_formula(std::string_view text) {
  const std::string_view content = trim(text);
  return content.find_first_of("=+-@") == 0 && !is_signed_number(content);
}

class CsvWriter {
 public:
  explicit CsvWriter(const Format& format) : delimiter_(format.delimiter.value_or(",").front()) {
    // A spreadsheet may split at any of the usual delimiters, and start a formula in the middle of a cell.
    for (const unsigned char byte : std::string(usual_delimiters) + delimiter_ + "\"\r\n") needs_quotes_[byte] = true;
  }

  void write_row(const std::vector<Value>& cells) {
    for (const Value& cell : cells) {
      if (&cell != cells.data()) out += delimiter_;
      if (cell.kind() != Value::Kind::null) write_cell(cell.bytes(), cell.is_string());
    }
    out += '\n';
  }

  std::string out;

 private:
  void write_cell(std::string_view text, bool is_string) {
    bool quoted = trim(text).size() != text.size();
    for (const unsigned char byte : text) quoted |= needs_quotes_[byte];
    if (quoted) out += '"';
    if (is_string && would_run_as_formula(text)) out += '\'';
    if (!quoted) {
      out += text;
      return;
    }
    for (const char byte : text) out.append(byte == '"' ? 2 : 1, byte);
    out += '"';
  }

  char delimiter_;
  std::array<bool, 256> needs_quotes_{};
};

std::vector<Value::Members> rows_of(const Value& value) {
  std::vector<Value::Members> rows;
  for (const Value& record : records_of(value)) {
    if (record.kind() != Value::Kind::object) {
      throw Error(
          ErrorType::invalid_message,
          fmt::format("record {} is {}, and a CSV row needs an object", rows.size() + 1, describe(record.kind())),
          "Make each record an object whose keys are the columns, or set `encoding: string_line`.");
    }
    rows.push_back(record.members());
  }
  return rows;
}

}  // namespace

std::string encode_csv(const Value& value, const Format& format) {
  validate(format);
  const std::vector<Value::Members> rows = rows_of(value);
  CsvWriter writer(format);

  std::unordered_map<std::string_view, std::size_t> columns;
  for (const std::string& name : format.columns) columns.emplace(name, columns.size());
  if (columns.empty()) {
    std::vector<Value> header;
    for (const Value::Members& row : rows) {
      for (const auto& [name, content] : row) {
        if (columns.try_emplace(name, columns.size()).second) header.push_back(Value::string(name));
      }
    }
    if (header.empty()) return {};
    writer.write_row(header);
  }

  std::vector<Value> cells;
  for (const Value::Members& row : rows) {
    cells.assign(columns.size(), Value());
    for (const auto& [name, content] : row) {
      if (const auto column = columns.find(name); column != columns.end()) cells[column->second] = content;
    }
    writer.write_row(cells);
    require_modest_growth(value.bytes().size(), writer.out.size());
  }
  return std::move(writer.out);
}

}  // namespace millrace::codec
