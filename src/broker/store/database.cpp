#include "broker/store/database.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <xxhash.h>

#include "base/log.hpp"

namespace millrace::broker {
namespace {

constexpr std::int64_t application_id = 0x4D4C5243;  // MLRC

constexpr std::uint64_t mebibyte = 1U << 20U;
constexpr std::uint64_t reserve_bytes = mebibyte / 2;
/// Few enough for any commit of them to fit in the reserve.
constexpr std::size_t changes_within_reserve = 8;
/// A page that is written many times between two checkpoints is copied only once.
constexpr std::uint64_t longest_log = 32 * mebibyte;
/// Up to this size a store is read from end to end at the start. A larger one's bodies are checked as they are read.
constexpr std::uint64_t largest_checked_whole = 256 * mebibyte;
constexpr std::uint64_t largest_compacted = 32 * mebibyte;

struct TableSql {
  explicit TableSql(std::string_view name)
      : create(fmt::format("CREATE TABLE {} (id INTEGER PRIMARY KEY, checksum INTEGER, record BLOB);", name)),
        scan(fmt::format("SELECT id, checksum, record FROM {} ORDER BY id", name)),
        read(fmt::format("SELECT id, checksum, record FROM {} WHERE id = ?", name)),
        put(fmt::format("REPLACE INTO {} VALUES (?, ?, ?)", name)),
        erase(fmt::format("DELETE FROM {} WHERE id = ?", name)) {}

  std::string create, scan, read, put, erase;
};

const std::array<TableSql, 4>& all_tables() {
  static const std::array tables{TableSql("queues"), TableSql("blocks"), TableSql("contents"), TableSql("dedup")};
  return tables;
}

const TableSql& sql_for(Table table) {
  return all_tables().at(static_cast<std::size_t>(table));
}

std::int64_t checksum_of(RowId row, std::string_view record) {
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(record.data(), record.size(), row));
}

std::string log_of(const std::string& path) {
  return path + "-wal";
}

/// Up to `count` of them; none if the file is missing.
std::string first_bytes(const std::string& path, std::streamsize count) {
  std::string bytes(count, '\0');
  std::ifstream file(path, std::ios::binary);
  bytes.resize(file.read(bytes.data(), count).gcount());
  return bytes;
}

void create_store(const DataFolder& folder, const std::string& path) {
  const std::string draft = path + ".new";
  std::filesystem::remove(draft);
  open_private_file(draft);
  std::string schema = fmt::format(
      "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
      "PRAGMA application_id = {}; PRAGMA user_version = {};",
      application_id, Database::format_version);
  for (const TableSql& table : all_tables()) schema += table.create;
  Sqlite(draft).execute(schema + "PRAGMA journal_mode = WAL;");
  std::filesystem::remove(log_of(draft));
  folder.install(draft, path);
}

/// Gives the store's path. SQLite would take an emptied file, or a log with a broken start, for one with nothing in it.
std::string find_or_create_store(const DataFolder& folder) {
  std::string path = folder.file(store_file);
  const std::string log_start = first_bytes(log_of(path), log_header_size);
  if (!std::filesystem::exists(path)) {
    if (!log_start.empty()) throw damaged_store(path, "it is missing, though its log is there");
    create_store(folder, path);
  }
  open_private_file(path);
  if (first_bytes(path, 15) != "SQLite format 3") throw damaged_store(path, "it does not start as a store does");
  if (!log_start.empty() && !is_sound_log_header(log_start)) {
    throw damaged_store(path, "its log does not start as a log does");
  }
  if (folder.has_address() && !std::filesystem::exists(log_of(path))) {
    throw damaged_store(path, "its log is missing, though the broker did not stop cleanly");
  }
  return path;
}

}  // namespace

Database::Database(const std::string& folder)
    : folder_(folder), path_(find_or_create_store(folder_)), writer_(path_), reader_(path_) {
  check_format();
  // Debian's SQLite would otherwise overwrite each freed page, which doubles what is written.
  writer_.execute("PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY;");
  // SQLite syncs around checkpoints. The one sync that FULL would add, of the log after a commit, is `sync`.
  writer_.execute("PRAGMA synchronous = NORMAL");
  writer_.execute("PRAGMA cache_size = -8192; PRAGMA cell_size_check = ON;");
  reader_.execute("PRAGMA query_only = ON; PRAGMA cache_size = -512; PRAGMA cell_size_check = ON;");
  page_size_ = writer_.number("PRAGMA page_size");
  measure();
  if (used_bytes_ <= largest_checked_whole) check_everything();
}

Database::~Database() {
  if (!main_room_) return;
  folder_.remove_address();
  try {
    tidy_up();
  } catch (const Error& error) {
    log::warn("the store was closed without being tidied, which loses nothing: {}", error.message);
  }
}

void Database::scan(Table table, const std::function<void(RowId, std::string_view)>& visit) {
  for (Sqlite::Query rows = reader_.query(sql_for(table).scan); rows.step();) visit(rows.number(0), verified(rows));
}

std::string Database::read(Table table, RowId row) {
  Sqlite::Query query = reader_.query(sql_for(table).read);
  if (!query.bind(row).step()) throw damaged_store(path_, fmt::format("record {} is missing", row));
  return std::string(verified(query));
}

void Database::begin_writing() {
  folder_.make_private();
  folder_.remove_address();
  writer_.allow_truncation(false);
  log_room_.emplace(log_of(path_));
  main_room_.emplace(path_);
  hold_room(0);
}

int Database::hold_room(std::uint64_t bytes) {
  // At worst, records fill their pages by half.
  const std::uint64_t needed = 2 * bytes + reserve_bytes;
  const int log_failure = log_room_->extend_to(needed);
  return log_failure != 0 ? log_failure : main_room_->extend_to(used_bytes_ + needed);
}

void Database::write(const ChangeSet& set) {
  std::span<const Change> changes = set.changes;
  try {
    if (static_cast<std::uint64_t>(writer_.log_pages() * page_size_) > longest_log) checkpoint();
    transact(changes);
  } catch (const Error&) {
    // The log may have had no room to grow; after a checkpoint it starts again in the room that it has. New messages
    // had theirs set aside. Other changes do not depend on each other, and can go a few at a time.
    const bool whole = std::ranges::contains(changes, Table::contents, &Change::table);
    while (!changes.empty()) {
      const std::size_t count = whole ? changes.size() : std::min(changes.size(), changes_within_reserve);
      checkpoint();
      transact(changes.first(count));
      changes = changes.subspan(count);
    }
  }
  measure();
}

void Database::check_format() {
  if (reader_.number("PRAGMA application_id") != application_id) throw damaged_store(path_, "it is not Millrace's");
  const std::int64_t version = reader_.number("PRAGMA user_version");
  if (version < format_version) throw damaged_store(path_, "it has no format version");
  if (version == format_version) return;
  throw Error(ErrorType::storage,
              fmt::format("the store {} has format {}, which is newer than this program's format {}", path_, version,
                          format_version),
              "Run the newer Millrace that wrote it, or give this one another folder with --data.");
}

void Database::check_everything() {
  if (Sqlite::Query check = reader_.query("PRAGMA quick_check(1)"); !check.step() || check.bytes(0) != "ok") {
    throw damaged_store(path_, "its pages do not fit together");
  }
  if (reader_.number("SELECT count(*) FROM blocks WHERE id NOT IN (SELECT id FROM contents)") > 0) {
    throw damaged_store(path_, "the contents of some messages are missing");
  }
  scan(Table::contents, [](RowId, std::string_view) {});
}

std::string_view Database::verified(const Sqlite::Query& row) const {
  const std::string_view record = row.bytes(2);
  if (row.number(1) == checksum_of(row.number(0), record)) return record;
  throw damaged_store(path_, fmt::format("record {} does not match its checksum", row.number(0)));
}

void Database::transact(std::span<const Change> changes) {
  writer_.query("BEGIN IMMEDIATE").step();
  for (const Change& change : changes) apply(change);
  writer_.query("COMMIT").step();
}

void Database::apply(const Change& change) {
  if (change.bytes) {
    const std::int64_t checksum = checksum_of(change.row, *change.bytes);
    writer_.query(sql_for(change.table).put).bind(change.row).bind(checksum).bind(*change.bytes).step();
    return;
  }
  writer_.query(sql_for(change.table).erase).bind(change.row).step();
  if (change.table == Table::blocks) writer_.query(sql_for(Table::contents).erase).bind(change.row).step();
}

void Database::checkpoint() {
  writer_.roll_back();
  writer_.execute("PRAGMA wal_checkpoint(RESTART)");
}

void Database::measure() {
  used_bytes_ = (writer_.number("PRAGMA page_count") - writer_.number("PRAGMA freelist_count")) * page_size_;
}

/// Leaves all in the one file, and gives back the room of a backlog that has been drained.
void Database::tidy_up() {
  writer_.roll_back();
  writer_.allow_truncation(true);
  const auto file_bytes = static_cast<std::uint64_t>(writer_.number("PRAGMA page_count") * page_size_);
  writer_.execute("PRAGMA wal_checkpoint(TRUNCATE)");
  if (used_bytes_ <= largest_compacted && file_bytes > 4 * used_bytes_ + mebibyte) {
    writer_.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  }
  // The disk may be full by the next start.
  main_room_->forget();
  log_room_->forget();
  hold_room(0);
}

}  // namespace millrace::broker
