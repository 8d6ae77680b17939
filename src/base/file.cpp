#include "base/file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fmt/core.h>

#include "base/error.hpp"

namespace millrace {

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string content;
  std::array<char, 65536> chunk;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    content.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (content.size() > limit) {
      throw Error(ErrorType::limit, fmt::format("{} is larger than {} KiB", path.string(), limit >> 10U));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw Error(ErrorType::configuration, fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)),
                "Check the path and its permissions.");
  }
  return content;
}

}  // namespace millrace
