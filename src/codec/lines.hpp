#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace millrace::codec {

/// The length of the line break at `offset`, which is known to start one or to be the end.
inline std::size_t line_break_size(std::string_view text, std::size_t offset) {
  if (offset == text.size()) return 0;
  return text.substr(offset).starts_with("\r\n") ? 2 : 1;
}

/// Walks lines that end in LF, CR LF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : text_(text), line_feed_(find('\n')), return_(find('\r')) {}

  bool done() const { return start_ == text_.size(); }

  /// Without its line break.
  std::string_view next() {
    // Each search is remembered, so a kind of break that the text lacks is looked for only once.
    if (line_feed_ < start_) line_feed_ = find('\n');
    if (return_ < start_) return_ = find('\r');
    const std::size_t end = std::min(line_feed_, return_);
    const std::string_view line = text_.substr(start_, end - start_);
    start_ = end + line_break_size(text_, end);
    return line;
  }

 private:
  std::size_t find(char byte) const { return std::min(text_.find(byte, start_), text_.size()); }

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t line_feed_;
  std::size_t return_;
};

inline std::size_t count_line_breaks(std::string_view text) {
  std::size_t count = 0;
  for (Lines lines(text); !lines.done(); lines.next()) ++count;
  return text.empty() || text.ends_with('\n') || text.ends_with('\r') ? count : count - 1;
}

}  // namespace millrace::codec
