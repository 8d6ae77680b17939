#include "cli/queue/display.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

namespace millrace::cli {
namespace {

constexpr std::string_view clear_line = "\r\x1B[K";

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (std::size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    const bool is_c1 = byte == 0xC2 && index + 1 < text.size() && static_cast<unsigned char>(text[index + 1]) < 0xA0;
    if (byte == '\n') {
      shown += "\\n";
    } else if (byte < ' ' || byte == 0x7F || is_c1) {
      shown += fmt::format("\\x{:02x}", is_c1 ? static_cast<unsigned char>(text[++index]) : byte);
    } else {
      shown += text[index];
    }
  }
  return shown;
}

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string messages_counted(std::uint64_t count) {
  return with_commas(count) + (count == 1 ? " message" : " messages");
}

std::string rough_duration(Duration duration) {
  for (const Duration unit : {Duration(24h), Duration(1h), Duration(1min)}) {
    if (duration >= 2 * unit) return format_duration(duration / unit * unit);
  }
  return fmt::format("{}s", std::max<std::int64_t>(duration / 1s, 0));
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.emplace_back(column.title);
  add(std::move(titles));
}

void Table::add(std::vector<std::string> cells, std::vector<std::string> notes) {
  for (std::size_t index = 0; index < cells.size(); ++index) {
    widths_[index] = std::max(widths_[index], width_of(cells[index]));
  }
  rows_.push_back({std::move(cells), std::move(notes)});
}

std::string Table::take() {
  std::string text;
  for (const Row& row : std::exchange(rows_, {})) {
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const std::string padding(widths_[index] - width_of(row.cells[index]), ' ');
      text += (columns_[index].is_number ? padding + row.cells[index] : row.cells[index] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
    for (const std::string& note : row.notes) text.append("  ").append(note).push_back('\n');
  }
  return text;
}

ProgressBar::ProgressBar(Loop& loop, std::function<State()> state, bool printed)
    : loop_(loop), state_(std::move(state)), started_(loop.now()), timer_(loop, [this] { draw(); }) {
  if (isatty(STDERR_FILENO) == 1 && (!printed || isatty(STDOUT_FILENO) != 1)) timer_.start(300ms);
}

ProgressBar::~ProgressBar() {
  if (drawn_) std::ignore = write(STDERR_FILENO, clear_line.data(), clear_line.size());
}

void ProgressBar::draw() {
  constexpr std::size_t bar_width = 24;
  const State state = state_();
  const double seconds = to_seconds(loop_.now() - started_);
  std::string line =
      fmt::format("{}  {}/s", messages_counted(state.messages),
                  with_commas(static_cast<std::uint64_t>(static_cast<double>(state.messages) / seconds)));
  if (state.whole > 0 && state.part > 0) {
    const double fraction = std::min(static_cast<double>(state.part) / static_cast<double>(state.whole), 1.0);
    line =
        fmt::format("[{:<{}}] {:3.0f}%  {}  {} left", std::string(static_cast<std::size_t>(fraction * bar_width), '#'),
                    bar_width, fraction * 100, line, rough_duration(from_seconds(seconds / fraction - seconds)));
  }
  fmt::print(stderr, "{}{}", clear_line, line);
  drawn_ = true;
  timer_.start(100ms);
}

}  // namespace millrace::cli
