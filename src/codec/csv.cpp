#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json_escape.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "codec/checks.hpp"
#include "codec/csv_row.hpp"
#include "codec/encodings.hpp"
#include "codec/lines.hpp"

namespace millrace::codec {
namespace {

[[noreturn]] void refuse_table(std::string problem, std::string fix) {
  throw Error(ErrorType::decode, std::move(problem), std::move(fix));
}

bool is_blank(const CsvCell& cell) {
  return trim(cell.written).empty();
}

/// A title is passed over as a line, since its quotes need not be CSV's.
std::size_t line_length(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return end + line_break_size(text, end);
}

bool starts_like_json_or_xml(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) text = trim(text.substr(1));
  if (text.starts_with('{')) return trim(text.substr(1)).starts_with('"');
  return text.starts_with('<') && text.find('>') < text.find_first_of("\r\n");
}

void append_cell(std::string& json, const CsvCell& cell) {
  if (needs_json_escapes(cell.written)) {
    append_json_quoted(json, cell.text());
  } else {
    json += '"';
    json.append(cell.written) += '"';
  }
}

class CsvDecoder : public LineDecoder {
 public:
  explicit CsvDecoder(Format format)
      : format_(std::move(format)), reader_(format_.delimiter.value_or(std::string(usual_delimiters))) {
    validate(format_);
  }

  std::size_t read(const Value& text, bool last, Records& records) override {
    // The records share one buffer, which costs far less than one each.
    std::string json;
    json.reserve(text.bytes().size() * 2);
    std::vector<std::size_t> ends;
    std::string_view rest = text.bytes();
    for (; !rest.empty(); ++row_) {
      if (row_ <= static_cast<std::size_t>(format_.skip_rows)) {
        rest.remove_prefix(line_length(rest));
        continue;
      }
      const std::optional<std::size_t> length = reader_.read(rest, row_, cells_);
      if (!length) break;
      if (holds_record(rest, *length)) {
        append_record(json);
        ends.push_back(json.size());
        require_few_records(ends.size());
        require_modest_growth(text.bytes().size(), json.size());
      }
      rest.remove_prefix(*length);
    }
    if (last) check_ending(rest);

    const Value all = Value::string(std::move(json));
    records.reserve(records.size() + ends.size());
    std::size_t start = 0;
    for (const std::size_t end : ends) {
      records.push_back(all.json_within(all.bytes().substr(start, end - start)));
      start = end;
    }
    return text.bytes().size() - rest.size();
  }

 private:
  /// Deals with every other kind of row. The row is the first `length` bytes of `rest`.
  bool holds_record(std::string_view rest, std::size_t length) {
    if (std::ranges::all_of(cells_, is_blank)) return false;
    if (!keys_.empty()) return true;

    const std::string_view row = rest.substr(0, length);
    if (const std::string_view line = trim(row); line.size() == 5 && line.starts_with("sep=")) {  // Excel's own hint
      if (!format_.delimiter) use_delimiter(line.back());
      return false;
    }
    if (!format_.delimiter) {
      if (format_.columns.empty() && starts_like_json_or_xml(rest)) {
        refuse_table(fmt::format("row {} starts as JSON or XML does", row_),
                     "Set the `encoding` that fits, or `delimiter` if the body really is CSV.");
      }
      choose_delimiter();
      reader_.read(row, row_, cells_);
    }
    if (format_.columns.empty()) {
      read_header();
      return false;
    }
    name_columns(format_.columns);
    return true;
  }

  /// `cells_` was split at all of the usual delimiters. With none there it stays so, and a title above a table does
  /// not pass for the header of a single column.
  void choose_delimiter() {
    std::string shown;
    for (const char candidate : usual_delimiters) {
      const std::size_t count = std::ranges::count(cells_, candidate, &CsvCell::delimiter);
      const bool plausible = format_.columns.empty() ? candidate != '|' || shown.empty()  //
                                                     : count + 1 == format_.columns.size();
      if (count > 0 && plausible) shown += candidate;
    }
    if (shown.size() > 1) {
      refuse_table(fmt::format("row {} holds more than one kind of delimiter", row_),
                   "Set `delimiter` to the one that separates the columns, or `skip_rows` if the row is a title.");
    }
    if (shown.size() == 1) use_delimiter(shown.front());
  }

  void use_delimiter(char delimiter) {
    format_.delimiter = std::string(1, delimiter);
    reader_ = CsvRowReader(*format_.delimiter);
  }

  void read_header() {
    header_row_ = row_;
    padded_ = cells_.size() > 1 && std::all_of(cells_.begin() + 1, cells_.end(), [](const CsvCell& cell) {
                return !cell.quoted && cell.written.starts_with(' ');
              });
    std::vector<std::string> names;
    std::map<std::string, std::size_t> columns;
    for (const CsvCell& cell : cells_) {
      const std::string& name = names.emplace_back(trim(cell.text()));
      const auto [earlier, is_new] = columns.emplace(name, names.size());
      if (is_new || name.empty()) continue;
      refuse_table(
          fmt::format("columns {} and {} of the header in row {} have the same name", earlier->second, names.size(),
                      row_),
          fmt::format("Name the columns with `columns`, and pass over the header with `skip_rows: {}`.", row_));
    }
    name_columns(names);
  }

  void name_columns(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      keys_.push_back(name.empty() ? "" : json_quoted(name) + ':');
      if (!name.empty()) least_cells_ = keys_.size();
    }
  }

  void append_record(std::string& json) {
    if (cells_.size() < least_cells_ || cells_.size() > keys_.size()) {
      refuse_row(fmt::format("row {} has {} cell{} where {} has {}", row_, cells_.size(), cells_.size() == 1 ? "" : "s",
                             header_row_ ? fmt::format("the header in row {}", *header_row_) : "`columns`",
                             keys_.size()));
    }
    char before = '{';
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      CsvCell& cell = cells_[column];
      if (keys_[column].empty()) {
        if (is_blank(cell)) continue;
        refuse_row(fmt::format("row {} has a value in column {}, which has no name", row_, column + 1));
      }
      if (padded_ && !cell.quoted) cell.written = trim(cell.written);
      json += std::exchange(before, ',');
      json += keys_[column];
      append_cell(json, cell);
    }
    json += '}';
    has_records_ = true;
  }

  [[noreturn]] void refuse_row(std::string problem) const {
    if (has_records_ || !header_row_) {
      refuse_table(
          std::move(problem),
          "Have the sender give every row a cell for each column and quote cells that hold the delimiter, or "
          "set `delimiter` or `columns` to match the rows. Pass over notes above the header with `skip_rows`.");
    }
    refuse_table(std::move(problem),
                 fmt::format("If the header is row {}, below a title, set `skip_rows: {}`. Otherwise set `delimiter`, "
                             "or name every column with `columns` and pass over the header with `skip_rows`.",
                             row_, row_ - 1));
  }

  void check_ending(std::string_view rest) const {
    if (!rest.empty()) {
      refuse_table(fmt::format("row {}, column {} opens a quote that is never closed", row_, cells_.size()),
                   "Check that the body was not cut short, and have the sender double each quote inside a cell.");
    }
    if (header_row_ && !has_records_) {
      refuse_table(fmt::format("row {} was read as the header, and no rows follow it", *header_row_),
                   "If the body has no header, name its columns with `columns`.");
    }
    if (!keys_.empty() || !format_.columns.empty()) return;
    if (format_.skip_rows > 0) {
      refuse_table("`skip_rows` passes over every row", "Set `skip_rows` to the number of rows above the header.");
    }
    refuse_table("the body is empty, with not even a header", "Check that the export that wrote it succeeded.");
  }

  Format format_;
  CsvRowReader reader_;
  std::vector<CsvCell> cells_;
  /// As a spreadsheet numbers them.
  std::size_t row_ = 1;
  std::optional<std::size_t> header_row_;
  /// `"name":` for each column, or nothing for one with no name, as spreadsheets leave beside a table.
  std::vector<std::string> keys_;
  std::size_t least_cells_ = 0;
  /// The header has a space after each delimiter, so the spaces around cells are layout too.
  bool padded_ = false;
  bool has_records_ = false;
};

}  // namespace

std::unique_ptr<LineDecoder> csv_decoder(const Format& format) {
  return std::make_unique<CsvDecoder>(format);
}

}  // namespace millrace::codec
