#include "broker/store/sqlite.hpp"

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>
#include <sqlite3.h>

#include "broker/queue/bytes.hpp"

namespace millrace::broker {

Error damaged_store(std::string_view path, std::string_view cause) {
  return {ErrorType::storage, fmt::format("the store {} is damaged: {}", path, cause),
          "Restore its folder from a backup, or move the folder aside to start empty."};
}

// As in section 4.2 of SQLite's file format.
bool is_sound_log_header(std::string_view header) {
  if (header.size() < log_header_size || !header.starts_with("\x37\x7F\x06")) return false;
  ByteReader words(header);
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  for (int pair = 0; pair < 3; ++pair) {
    first += words.fixed<std::uint32_t>() + second;
    second += words.fixed<std::uint32_t>() + first;
  }
  const auto stored = [&words] { return boost::endian::big_to_native(words.fixed<std::uint32_t>()); };
  return stored() == first && stored() == second;
}

Sqlite::Query::~Query() {
  sqlite3_reset(statement_);
}

Sqlite::Query& Sqlite::Query::bind(std::int64_t number) {
  connection_.check(sqlite3_bind_int64(statement_, ++bound_, number));
  return *this;
}

Sqlite::Query& Sqlite::Query::bind(std::string_view bytes) {
  connection_.check(sqlite3_bind_blob64(statement_, ++bound_, bytes.data(), bytes.size(), SQLITE_STATIC));
  return *this;
}

bool Sqlite::Query::step() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) connection_.check(result);
  return result == SQLITE_ROW;
}

std::int64_t Sqlite::Query::number(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Sqlite::Query::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

struct Sqlite::FileMethods {
  const sqlite3_io_methods* usual;
  sqlite3_io_methods without_truncation;
};

Sqlite::Sqlite(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  // `unix-excl` keeps the log's index in memory, so there is no third file to need room or to be left changed.
  const int result = sqlite3_open_v2(path_.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-excl");
  handle_.reset(handle);
  check(result);
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
  check(sqlite3_busy_timeout(handle, 10'000));
  const auto note_length = [](void* pages, sqlite3*, const char*, int length) {
    *static_cast<int*>(pages) = length;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(handle, note_length, &log_pages_);
}

Sqlite::~Sqlite() = default;

Sqlite::Query Sqlite::query(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
    found = statements_.try_emplace(std::string(sql), statement, sqlite3_finalize).first;
  }
  return {*this, found->second.get()};
}

std::int64_t Sqlite::number(std::string_view sql) {
  Query one = query(sql);
  return one.step() ? one.number(0) : 0;
}

void Sqlite::execute(const std::string& statements) {
  check(sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

void Sqlite::roll_back() {
  if (sqlite3_get_autocommit(handle_.get()) == 0) execute("ROLLBACK");
}

void Sqlite::allow_truncation(bool allowed) {
  sqlite3_file* file = nullptr;
  check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
  if (!file_methods_) {
    file_methods_ = std::make_unique<FileMethods>(file->pMethods, *file->pMethods);
    file_methods_->without_truncation.xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_OK; };
  }
  file->pMethods = allowed ? file_methods_->usual : &file_methods_->without_truncation;
}

void Sqlite::check(int result) const {
  if (result == SQLITE_OK) return;
  // The fixed text for the code, since the connection's own message may quote what is stored.
  const std::string_view cause = sqlite3_errstr(result);
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) throw damaged_store(path_, cause);
  throw Error(ErrorType::storage, fmt::format("the store {} could not be used: {}", path_, cause),
              "Check that its disk works and has free space, and that no other program has the file open.");
}

}  // namespace millrace::broker
