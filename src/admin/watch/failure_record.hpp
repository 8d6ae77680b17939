#pragma once

#include <array>
#include <filesystem>
#include <list>
#include <map>
#include <optional>
#include <unordered_map>

#include "base/background_thread.hpp"
#include "base/json_writer.hpp"
#include "engine/ending.hpp"

namespace millrace::admin {

struct RecordedFailure {
  /// The console's `Failure`, which is also a line of the record on disk.
  void write(JsonWriter& out) const;

  WallTime time;
  std::string pipeline;
  std::string step;
  std::string message_id;
  std::string type;
  std::string message;
  std::string solution;
};

/// Why each of the messages that failed most recently did so, the last time that it failed.
///
/// While the data folder exists, the record is also appended to a file there and read back at the start. It is an aid
/// and no promise: nothing waits for it, and a crash loses its last second.
class FailureRecord {
 public:
  static constexpr std::size_t most_messages = 10'000;
  static constexpr std::size_t most_text_bytes = 400;
  /// There are two: the one being written, and the one before.
  static constexpr std::uintmax_t most_file_bytes = std::uintmax_t{4} << 20U;

  /// Pipeline, step and error type.
  using Cause = std::array<std::string, 3>;

  FailureRecord(Loop& loop, std::optional<std::filesystem::path> data_folder);
  ~FailureRecord();

  void add(std::string_view pipeline, std::string_view message_id, const engine::Failure& failure);

  const RecordedFailure* find(std::string_view message_id) const;
  /// Newest first.
  const std::list<RecordedFailure>& recent() const { return recent_; }
  /// Since this process started.
  const std::map<Cause, std::uint64_t>& counts() const { return counts_; }

 private:
  void remember(RecordedFailure failure);
  void read_back(const std::filesystem::path& file);
  void save();

  Loop& loop_;
  std::optional<std::filesystem::path> folder_;
  std::list<RecordedFailure> recent_;
  std::unordered_map<std::string_view, std::list<RecordedFailure>::iterator> by_message_;
  std::map<Cause, std::uint64_t> counts_;
  std::size_t unsaved_ = 0;
  bool ends_mid_line_ = false;
  Timer save_timer_;
  std::optional<BackgroundThread> disk_;
};

}  // namespace millrace::admin
