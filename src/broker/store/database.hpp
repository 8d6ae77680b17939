#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "broker/queue/block.hpp"
#include "broker/store/data_folder.hpp"
#include "broker/store/sqlite.hpp"

namespace millrace::broker {

/// A block has a row of the same number in `blocks` and in `contents`.
enum class Table : std::uint8_t { queues, blocks, contents, dedup };

/// Applying one twice does no harm.
struct Change {
  Table table;
  RowId row;
  /// Null erases the row, and a block's contents with it.
  std::shared_ptr<const std::string> bytes;
};

struct ChangeSet {
  std::vector<Change> changes;
  bool sync = false;
};

/// The store's files: tables of numbered, checksummed records. docs/store-format.md describes them.
/// `write` and `checkpoint` are for one background thread, `sync` for another; the rest is for the loop's.
class Database {
 public:
  static constexpr int format_version = 1;

  /// Throws, having changed nothing, if the store is in use, damaged or of a newer format.
  explicit Database(const std::string& folder);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const DataFolder& folder() const { return folder_; }

  /// In the order of their numbers.
  void scan(Table table, const std::function<void(RowId, std::string_view)>& visit);
  std::string read(Table table, RowId row);

  /// Call it once the whole store has been found sound. Until then no file is changed.
  void begin_writing();
  /// Holds disk space for `bytes` of new records, on top of a reserve that keeps receives and deletes going on a full
  /// disk. Gives 0, or the `errno` that says why it cannot.
  int hold_room(std::uint64_t bytes);
  /// It then survives the end of the process.
  void write(const ChangeSet& set);
  /// All that was written before then survives a loss of power.
  void sync() const { log_room_->sync(); }
  /// Does the same by copying the log into the main file, and starts the log again.
  void checkpoint();

 private:
  void check_format();
  void check_everything();
  std::string_view verified(const Sqlite::Query& row) const;
  void transact(std::span<const Change> changes);
  void apply(const Change& change);
  void measure();
  void tidy_up();

  DataFolder folder_;
  std::string path_;
  // Before the connections: closing any handle of a file would drop SQLite's lock on it.
  std::optional<Reservation> main_room_;
  std::optional<Reservation> log_room_;
  Sqlite writer_;
  Sqlite reader_;
  std::int64_t page_size_ = 0;
  std::atomic<std::uint64_t> used_bytes_ = 0;
};

}  // namespace millrace::broker
