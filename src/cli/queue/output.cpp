#include "cli/queue/output.hpp"

#include <filesystem>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/write_all.hpp"
#include "cli/queue/message_forms.hpp"
#include "codec/json_syntax.hpp"

namespace millrace::cli {
namespace {

/// Nothing unless it is a regular file.
std::optional<off_t> size_of(const net::FileHandle& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? std::optional(status.st_size) : std::nullopt;
}

}  // namespace

Output::Output(Loop& loop)
    : name_("standard output"),
      file_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)),
      is_file_(size_of(file_).has_value()),
      thread_(loop) {}

Output::Output(Loop& loop, std::string path, bool append) : name_(std::move(path)), thread_(loop) {
  file_ = net::FileHandle(
      open(name_.c_str(), (append ? O_RDWR : O_WRONLY) | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file_) throw failure("open", errno);
  const std::optional<off_t> size = size_of(file_);
  is_file_ = size.has_value();
  if (size > 0 && !append) {
    throw Error(ErrorType::configuration, name_ + " exists, and may be the only copy of its messages",
                "Name another file, or add to this one with --append.");
  }
  if (size > 0) end_last_line(*size);
  if (is_file_) sync_folder();
}

Future<> Output::write(std::string text, bool sync) {
  return thread_.run([this, text = std::move(text), sync] {
    put(text);
    if (sync && is_file_ && fdatasync(file_.get()) != 0) throw failure("sync", errno);
  });
}

Error Output::failure(std::string_view action, int number) const {
  return {ErrorType::storage, fmt::format("could not {} {}: {}", action, name_, net::describe_errno(number)),
          number == EPIPE ? "Ask for fewer messages with --max." : "Check its folder, its permissions and free space."};
}

/// A dump that was killed may have left half of a line. Its message was not deleted, so the half can go.
void Output::end_last_line(off_t size) const {
  constexpr off_t longest_line = off_t{8} << 20U;
  std::string tail(std::min(size, longest_line), '\0');
  if (pread(file_.get(), tail.data(), tail.size(), size - std::ssize(tail)) != std::ssize(tail)) {
    throw failure("read", errno);
  }
  const std::string_view line = std::string_view(tail).substr(tail.rfind('\n') + 1);
  if (line.empty()) return;
  const bool is_torn =
      dump_line_start.starts_with(line.substr(0, dump_line_start.size())) && codec::find_json_flaw(line);
  if (!is_torn) return put("\n");
  if (ftruncate(file_.get(), size - std::ssize(line)) != 0) throw failure("mend", errno);
}

void Output::sync_folder() const {
  const net::FileHandle folder(open(std::filesystem::absolute(name_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder && fsync(folder.get()) != 0 && errno != EINVAL) throw failure("sync the folder of", errno);
}

void Output::put(std::string_view text) const {
  if (const int number = write_all(file_.get(), text); number != 0) throw failure("write to", number);
}

}  // namespace millrace::cli
