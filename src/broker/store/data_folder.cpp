#include "broker/store/data_folder.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace millrace::broker {
namespace {

constexpr std::uint64_t reservation_step = std::uint64_t{4} << 20U;

Error file_error(std::string_view action, std::string_view path, int number) {
  return {ErrorType::storage, fmt::format("could not {} {}: {}", action, path, net::describe_errno(number)),
          "Give --data a folder that this user can write to, on a disk with free space."};
}

std::string address_file(const std::string& folder) {
  return fmt::format("{}/{}-address", folder, store_file);
}

void sync_path(const std::string& path) {
  const net::FileHandle handle(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!handle || fsync(handle.get()) != 0) throw file_error("sync", path, errno);
}

}  // namespace

DataFolder::DataFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  if (std::filesystem::create_directories(path_, error)) sync_path(file(".."));
  if (error) throw file_error("make the data folder", path_, error.value());
  handle_ = net::FileHandle(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!handle_) throw file_error("open the data folder", path_, errno);
  if (flock(handle_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw file_error("lock the data folder", path_, errno);
    throw Error(ErrorType::storage, fmt::format("the data folder {} is in use by another process", path_),
                "Stop that process, or give this one another folder with --data.");
  }
  // A write past the limit on a file's size should fail as on a full disk, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
}

void DataFolder::make_private() const {
  const bool ours = std::ranges::all_of(std::filesystem::directory_iterator(path_), [](const auto& entry) {
    return entry.path().filename().string().starts_with(store_file);
  });
  // This fails on a folder that another user owns, such as a mounted volume. The files in it are private anyway.
  if (ours) fchmod(handle_.get(), S_IRWXU);
}

void DataFolder::leave_address(std::string_view url) const {
  const net::FileHandle file(
      open(address_file(path_).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file) std::ignore = write(file.get(), url.data(), url.size());
}

void DataFolder::remove_address() const {
  unlink(address_file(path_).c_str());
}

bool DataFolder::has_address() const {
  return std::filesystem::exists(address_file(path_));
}

void DataFolder::install(const std::string& draft, const std::string& destination) const {
  sync_path(draft);
  if (rename(draft.c_str(), destination.c_str()) != 0) throw file_error("make", destination, errno);
  sync_path(path_);
}

std::optional<std::string> running_broker_url(const std::string& folder) {
  std::string url;
  if (!(std::ifstream(address_file(folder)) >> url)) return std::nullopt;
  // A broker that was killed leaves its address behind, but not its lock.
  const net::FileHandle handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!handle || flock(handle.get(), LOCK_SH | LOCK_NB) == 0) return std::nullopt;
  return url;
}

net::FileHandle open_private_file(const std::string& path) {
  net::FileHandle handle(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!handle) throw file_error("open", path, errno);
  return handle;
}

int Reservation::extend_to(std::uint64_t size) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) return EFBIG;
  if (size <= held_ || allocate(size + reservation_step) == 0) return 0;
  return allocate(size);
}

void Reservation::sync() const {
  if (fdatasync(file_.get()) != 0) throw file_error("sync", path_, errno);
}

int Reservation::allocate(std::uint64_t size) {
  const int result =
      fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(held_), static_cast<off_t>(size - held_));
  // Where the file system cannot reserve, a full disk shows as a failed commit instead.
  if (result != 0 && errno != EOPNOTSUPP) return errno;
  held_ = size;
  return 0;
}

}  // namespace millrace::broker
