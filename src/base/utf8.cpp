#include <simdjson.h>

#include "base/text.hpp"

namespace millrace {

bool is_utf8(std::string_view bytes) {
  return simdjson::validate_utf8(bytes.data(), bytes.size());
}

}  // namespace millrace
