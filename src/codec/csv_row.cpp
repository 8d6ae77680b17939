#include "codec/csv_row.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "codec/lines.hpp"

namespace millrace::codec {
namespace {

std::size_t find_closing_quote(std::string_view text, std::size_t from) {
  std::size_t quote = text.find('"', from);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote;
}

}  // namespace

std::string CsvCell::text() const {
  std::string plain;
  for (std::size_t at = 0; at < written.size(); at += quoted && written[at] == '"' ? 2 : 1) plain += written[at];
  return plain;
}

CsvRowReader::CsvRowReader(std::string_view delimiters) {
  for (const unsigned char delimiter : delimiters) ends_cell_[delimiter] = true;
  ends_cell_['\r'] = ends_cell_['\n'] = true;
}

std::optional<std::size_t> CsvRowReader::read(std::string_view text, std::size_t row,
                                              std::vector<CsvCell>& cells) const {
  cells.clear();
  for (std::size_t start = 0;;) {
    CsvCell& cell = cells.emplace_back();
    std::size_t end = skip_spaces(text, start);
    if (end < text.size() && text[end] == '"') {
      const std::size_t closing = find_closing_quote(text, end + 1);
      if (closing == std::string_view::npos) return std::nullopt;
      cell = {text.substr(end + 1, closing - end - 1), true};
      end = skip_spaces(text, closing + 1);
    } else {
      while (end < text.size() && !ends_cell(text[end])) ++end;
      cell.written = text.substr(start, end - start);
    }
    if (end == text.size() || text[end] == '\n' || text[end] == '\r') return end + line_break_size(text, end);
    if (!ends_cell(text[end])) {
      throw Error(
          ErrorType::decode, fmt::format("row {}, column {} goes on after its closing quote", row, cells.size()),
          "Have the sender double each quote inside a quoted cell, or set `delimiter` if another one is meant.");
    }
    cell.delimiter = text[end];
    start = end + 1;
  }
}

std::size_t CsvRowReader::skip_spaces(std::string_view text, std::size_t at) const {
  while (at < text.size() && text[at] == ' ' && !ends_cell(' ')) ++at;
  return at;
}

}  // namespace millrace::codec
