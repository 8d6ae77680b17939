#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/loop.hpp"

namespace millrace::cli {

/// With control characters spelled out, so that a message cannot command the terminal.
std::string printable(std::string_view text);
/// `12,345`
std::string with_commas(std::uint64_t number);
/// `12,345 messages`
std::string messages_counted(std::uint64_t count);
/// In its largest unit: `45s`, `3m`, `2h`, `4d`.
std::string rough_duration(Duration duration);

/// Aligned columns. Rows may be taken a few at a time; a column then only ever widens.
class Table {
 public:
  struct Column {
    std::string_view title;
    bool is_number = false;
  };

  explicit Table(std::vector<Column> columns);

  /// `notes` are lines that go under the row. Both are printable.
  void add(std::vector<std::string> cells, std::vector<std::string> notes = {});
  /// The rows added since the last call, the first time under the titles.
  std::string take();

 private:
  struct Row {
    std::vector<std::string> cells;
    std::vector<std::string> notes;
  };

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<Row> rows_;
};

/// A line with a bar, the rate and the time left, if standard error is a terminal and the work takes a while.
class ProgressBar {
 public:
  struct State {
    std::uint64_t messages = 0;
    /// Of `whole`, in any unit. With a `whole` of 0 there is no bar.
    std::uint64_t part = 0;
    std::uint64_t whole = 0;
  };

  /// It keeps out of the way where messages are `printed` to the terminal.
  ProgressBar(Loop& loop, std::function<State()> state, bool printed = false);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

 private:
  void draw();

  Loop& loop_;
  std::function<State()> state_;
  Time started_;
  bool drawn_ = false;
  Timer timer_;
};

}  // namespace millrace::cli
