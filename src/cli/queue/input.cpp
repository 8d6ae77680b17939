#include "cli/queue/input.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "codec/json_syntax.hpp"

namespace millrace::cli {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{512} << 10U;

Error unreadable(std::string_view name, int number) {
  return {ErrorType::configuration, fmt::format("could not read {}: {}", name, net::describe_errno(number)),
          "Check the file's name and permissions."};
}

std::string_view content_of(std::string_view start) {
  start = without_byte_order_mark(start);
  return start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
}

/// `start` holds the whole of the first line that is not blank.
codec::Encoding guess_encoding(std::string_view name, std::string_view start) {
  using enum codec::Encoding;
  std::filesystem::path path = to_lower(name);
  if (path.extension() == ".gz") path = path.stem();
  const std::string extension = path.extension();
  if (extension == ".csv" || extension == ".tsv") return csv;

  const std::string_view content = content_of(start);
  const std::string_view line = content.substr(0, content.find_first_of("\r\n"));
  if (extension == ".jsonl" || extension == ".ndjson") return trim(line) == "[" ? json_array : json_lines;
  if (content.starts_with('{')) return is_utf8(line) && !codec::find_json_flaw(line) ? json_lines : json_object;
  if (extension == ".txt" || extension == ".log") return string_line;
  if (content.starts_with('[')) return json_array;
  // JSON that was pasted with its Markdown fence is then refused as such, and not sent line by line.
  if (extension == ".json" || content.starts_with("```")) return json_lines;
  return content.starts_with('<') ? text : string_line;
}

}  // namespace

Input::Input(std::string path, codec::Format format) : name_(std::move(path)), format_(std::move(format)) {
  const bool is_standard = name_.empty() || name_ == "-";
  if (is_standard) name_ = "standard input";
  file_ = net::FileHandle(is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(name_.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) throw unreadable(name_, errno);
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

bool Input::is_terminal() const {
  return isatty(file_.get()) == 1;
}

std::vector<Value> Input::read() {
  std::optional<std::string> text = read_text();
  if (!text) return {};
  done_ = text->empty();
  return decode(std::move(*text));
}

std::optional<std::string> Input::read_raw() {
  std::string bytes(chunk_bytes, '\0');
  std::size_t filled = 0;
  // A pipe gives little at a time, so all that is ready is gathered.
  for (pollfd input{.fd = file_.get(), .events = POLLIN}; filled < bytes.size() && !raw_ended_;) {
    if (poll(&input, 1, filled == 0 ? 100 : 1) != 1) break;
    const ssize_t count = ::read(file_.get(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0 && errno != EINTR && errno != EAGAIN) throw unreadable(name_, errno);
    raw_ended_ = count == 0;
    filled += std::max<ssize_t>(count, 0);
  }
  if (filled == 0 && !raw_ended_) return std::nullopt;
  bytes.resize(filled);
  if (bytes_read_ == 0 && codec::is_gzip(bytes)) gunzip_.emplace(std::numeric_limits<std::uint64_t>::max());
  bytes_read_ += filled;
  return bytes;
}

std::optional<std::string> Input::read_text() {
  std::string text;
  while (gunzip_ && text.size() < chunk_bytes) {
    const std::string_view piece = gunzip_->next();
    if (piece.empty()) break;
    text += piece;
  }
  if (!text.empty()) return text;

  std::optional<std::string> bytes = read_raw();
  if (!gunzip_ || !bytes) return bytes;
  if (bytes->empty()) {
    gunzip_->finish();
    return bytes;
  }
  gunzip_->feed(std::move(*bytes));
  return std::nullopt;
}

std::vector<Value> Input::decode(std::string text) {
  if (!decoder_) {
    start_ += text;
    const std::string_view content = content_of(start_);
    const bool has_line = content.find_first_of("\r\n") != std::string_view::npos;
    if (done_ ? content.empty() : !has_line && start_.size() < codec::StreamDecoder::max_held_bytes) return {};
    if (format_.encoding == codec::Encoding::automatic) format_.encoding = guess_encoding(name_, start_);
    decoder_.emplace(format_);
    text = std::exchange(start_, {});
  }
  std::vector<Value> records = decoder_->feed(text);
  if (done_) std::ranges::move(decoder_->finish(), std::back_inserter(records));
  return records;
}

}  // namespace millrace::cli
