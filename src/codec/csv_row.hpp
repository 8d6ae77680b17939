#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::codec {

/// Those that a header can show.
constexpr std::string_view usual_delimiters = ",;\t|";

struct CsvCell {
  /// If `quoted`, what is between the quotes, with inner quotes still doubled.
  std::string_view written;
  bool quoted = false;
  /// The delimiter after it, or 0 at the end of the row.
  char delimiter = 0;

  std::string text() const;
};

/// Splits rows into cells without copying them. Unlike libcsv it takes `5" nail` as text and still refuses a broken
/// quoted cell, and it can split at several delimiters at once, which is how a header shows its own.
class CsvRowReader {
 public:
  explicit CsvRowReader(std::string_view delimiters);

  /// Fills `cells` from the start of `text`, and returns the row's length with its line break. Returns nothing if a
  /// quoted cell is still open at the end of `text`. `row` is its number, for errors.
  std::optional<std::size_t> read(std::string_view text, std::size_t row, std::vector<CsvCell>& cells) const;

 private:
  bool ends_cell(char byte) const { return ends_cell_[static_cast<unsigned char>(byte)]; }
  std::size_t skip_spaces(std::string_view text, std::size_t at) const;

  std::array<bool, 256> ends_cell_{};
};

}  // namespace millrace::codec
