#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace millrace::broker {

Error damaged_store(std::string_view path, std::string_view cause);

inline constexpr std::size_t log_header_size = 32;
/// Whether a write-ahead log's header matches its checksum.
bool is_sound_log_header(std::string_view header);

/// A connection to a SQLite file, for one thread at a time. Closing it changes no file.
class Sqlite {
 public:
  /// One run of a statement, which ends with this object.
  class Query {
   public:
    Query(const Sqlite& connection, sqlite3_stmt* statement) : connection_(connection), statement_(statement) {}
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query();

    /// Parameters are bound in order. Bytes are not copied.
    Query& bind(std::int64_t number);
    Query& bind(std::string_view bytes);
    /// False once there are no more rows.
    bool step();
    std::int64_t number(int column) const;
    /// Good until the next step.
    std::string_view bytes(int column) const;

   private:
    const Sqlite& connection_;
    sqlite3_stmt* statement_;
    int bound_ = 0;
  };

  explicit Sqlite(std::string path);
  Sqlite(const Sqlite&) = delete;
  Sqlite& operator=(const Sqlite&) = delete;
  ~Sqlite();

  /// Each text is compiled once.
  Query query(std::string_view sql);
  std::int64_t number(std::string_view sql);
  void execute(const std::string& statements);
  /// Does nothing outside a transaction.
  void roll_back();

  /// The length of the write-ahead log after the latest commit, in place of SQLite's own checkpoints.
  int log_pages() const { return log_pages_; }
  /// A checkpoint ends by truncating the file to its pages, which gives up any disk space held beyond them.
  void allow_truncation(bool allowed);

 private:
  struct FileMethods;
  void check(int result) const;

  std::string path_;
  int log_pages_ = 0;
  std::unique_ptr<FileMethods> file_methods_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> statements_;
};

}  // namespace millrace::broker
