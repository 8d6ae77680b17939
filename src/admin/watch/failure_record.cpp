#include "admin/watch/failure_record.hpp"

#include <algorithm>
#include <fstream>
#include <tuple>

#include <fcntl.h>
#include <unistd.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "codec/json_fields.hpp"
#include "net/descriptor.hpp"

namespace millrace::admin {
namespace {

constexpr std::string_view current_record = "failures.jsonl";
constexpr std::string_view earlier_record = "failures.1.jsonl";

std::string cut_for_record(std::string_view text) {
  if (text.size() <= FailureRecord::most_text_bytes) return std::string(text);
  std::size_t end = FailureRecord::most_text_bytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return std::string(text.substr(0, end)) + "…";
}

/// One write to the end, so that replicas may share a folder.
void append_to_record(const std::filesystem::path& folder, const std::string& lines) {
  const std::filesystem::path path = folder / current_record;
  std::error_code missing;
  if (std::filesystem::file_size(path, missing) > FailureRecord::most_file_bytes && !missing) {
    std::filesystem::rename(path, folder / earlier_record, missing);
  }
  const net::FileHandle file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file || write(file.get(), lines.data(), lines.size()) < 0) {
    log::warn("recent failures will not outlast a restart: cannot write {}: {}", path.string(),
              net::describe_errno(errno));
  }
}

}  // namespace

void RecordedFailure::write(JsonWriter& out) const {
  out.begin_object().member("time", time.time_since_epoch().count()).member("pipeline", pipeline);
  out.member("step", step).member("messageId", message_id);
  out.member("type", type).member("message", message).member("solution", solution).end_object();
}

FailureRecord::FailureRecord(Loop& loop, std::optional<std::filesystem::path> data_folder)
    : loop_(loop), folder_(std::move(data_folder)), save_timer_(loop, [this] { save(); }) {
  if (!folder_) return;
  read_back(*folder_ / earlier_record);
  read_back(*folder_ / current_record);
}

FailureRecord::~FailureRecord() {
  save();
}

void FailureRecord::add(std::string_view pipeline, std::string_view message_id, const engine::Failure& failure) {
  remember({.time = loop_.wall_time(),
            .pipeline = std::string(pipeline),
            .step = failure.step,
            .message_id = cut_for_record(message_id),
            .type = std::string(name_of(failure.error.type)),
            .message = cut_for_record(failure.error.message),
            .solution = cut_for_record(failure.error.solution)});
  const RecordedFailure& added = recent_.front();
  ++counts_[{added.pipeline, added.step, added.type}];
  ++unsaved_;
  if (!save_timer_.running()) save_timer_.start(1s);
}

void FailureRecord::remember(RecordedFailure failure) {
  auto earlier = by_message_.find(failure.message_id);
  if (earlier == by_message_.end() && recent_.size() == most_messages) {
    earlier = by_message_.find(recent_.back().message_id);
  }
  if (earlier != by_message_.end()) recent_.erase(by_message_.extract(earlier).mapped());
  recent_.push_front(std::move(failure));
  by_message_.emplace(recent_.front().message_id, recent_.begin());
}

const RecordedFailure* FailureRecord::find(std::string_view message_id) const {
  const auto found = by_message_.find(message_id);
  return found == by_message_.end() ? nullptr : &*found->second;
}

void FailureRecord::read_back(const std::filesystem::path& file) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    ends_mid_line_ = lines.eof();
    if (!line.starts_with('{') || !is_utf8(line)) continue;
    const codec::JsonFields fields = codec::JsonFields::parse(Value::string(line));
    const std::optional<std::int64_t> time = parse_number<std::int64_t>(fields.value("time").bytes());
    if (!time) continue;
    remember({WallTime(std::chrono::milliseconds(*time)), fields.text("pipeline"), fields.text("step"),
              fields.text("messageId"), fields.text("type"), fields.text("message"), fields.text("solution")});
  }
}

void FailureRecord::save() {
  const auto count = static_cast<std::ptrdiff_t>(std::min(std::exchange(unsaved_, 0), recent_.size()));
  std::error_code unreachable;
  if (count == 0 || !folder_ || !std::filesystem::is_directory(*folder_, unreachable)) return;

  std::string lines = std::exchange(ends_mid_line_, false) ? "\n" : "";
  for (auto failure = std::prev(recent_.rend(), count); failure != recent_.rend(); ++failure) {
    JsonWriter line;
    failure->write(line);
    lines.append(line.take()).push_back('\n');
  }
  if (!disk_) disk_.emplace(loop_);
  std::ignore = disk_->run([folder = *folder_, lines = std::move(lines)] { append_to_record(folder, lines); });
}

}  // namespace millrace::admin
