#include "base/replace_file.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace millrace {
namespace {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Error cannot_replace(const std::filesystem::path& path, int problem) {
  return {ErrorType::storage, fmt::format("cannot write {}: {}", path.string(), std::strerror(problem)),
          problem == EBUSY ? "Mount the folder that holds the file, and not the file alone."
                           : "Check the free space, and the permissions of the file and its folder."};
}

bool take_permissions(int handle, const std::filesystem::path& from) {
  struct stat status{};
  if (stat(from.c_str(), &status) != 0) return true;
  // Only root may give a file away.
  return (fchown(handle, status.st_uid, status.st_gid) == 0 || errno == EPERM) && fchmod(handle, status.st_mode) == 0;
}

}  // namespace

void replace_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code unresolved;
  const std::filesystem::path target = std::filesystem::weakly_canonical(std::filesystem::absolute(path), unresolved);
  if (unresolved) throw cannot_replace(path, unresolved.value());
  // A rename would pass over the file's own protection.
  if (access(target.c_str(), W_OK) != 0 && errno != ENOENT) throw cannot_replace(path, errno);

  std::string temporary = target.parent_path() / ("." + target.filename().string() + ".XXXXXX");
  const int handle = mkostemp(temporary.data(), O_CLOEXEC);
  if (handle < 0) throw cannot_replace(path, errno);
  const OpenFile file(fdopen(handle, "wb"), std::fclose);
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0 || !take_permissions(handle, target) || fsync(handle) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int problem = errno;
    unlink(temporary.c_str());
    throw cannot_replace(path, problem);
  }
  const OpenFile folder(std::fopen(target.parent_path().c_str(), "re"), std::fclose);
  if (folder) fsync(fileno(folder.get()));
}

}  // namespace millrace
