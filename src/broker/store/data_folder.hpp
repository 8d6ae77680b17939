#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "net/descriptor.hpp"

namespace millrace::broker {

/// The names of the store's other files start with it.
inline constexpr std::string_view store_file = "millrace.db";

/// The store's folder, made if it is missing and held against other processes for as long as this lives.
class DataFolder {
 public:
  explicit DataFolder(std::string path);

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }
  /// Closes it to other users, unless it also holds files that are not the store's.
  void make_private() const;
  /// For `running_broker_url`. It is only a convenience, so a failure is ignored.
  void leave_address(std::string_view url) const;
  void remove_address() const;
  /// Only a broker that did not stop cleanly leaves one behind.
  bool has_address() const;
  /// Renames a file in such a way that it appears whole or not at all.
  void install(const std::string& draft, const std::string& destination) const;

 private:
  std::string path_;
  net::FileHandle handle_;
};

/// Nothing unless a broker has the folder now, and listens.
std::optional<std::string> running_broker_url(const std::string& folder);

/// Opens a file for writing; one that is missing is made, for its owner alone.
net::FileHandle open_private_file(const std::string& path);

/// Disk space held for a file to grow into, so that others who fill the disk cannot take it.
class Reservation {
 public:
  explicit Reservation(const std::string& path) : path_(path), file_(open_private_file(path)) {}

  /// Sees that the file can be `size` bytes long. Gives 0, or the `errno` that says why it cannot.
  int extend_to(std::uint64_t size);
  /// Truncating a file gives up what was held for it.
  void forget() { held_ = 0; }
  /// Ends when all that any handle has written to the file is on the disk.
  void sync() const;

 private:
  int allocate(std::uint64_t size);

  std::string path_;
  net::FileHandle file_;
  std::uint64_t held_ = 0;
};

}  // namespace millrace::broker
