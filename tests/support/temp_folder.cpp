#include "support/temp_folder.hpp"

#include <fstream>

#include "base/random.hpp"

namespace millrace::test {

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / ("millrace-" + secret_token())) {
  std::filesystem::create_directory(path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::write(std::string_view name, std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace millrace::test
