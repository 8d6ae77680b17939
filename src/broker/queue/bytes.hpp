#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"

namespace millrace::broker {

static_assert(std::endian::native == std::endian::little, "the store's format is little-endian");

/// A number, a time or an array of bytes: what is stored just as it lies in memory.
template <class T>
concept Plain = std::has_unique_object_representations_v<T> && !std::is_pointer_v<T>;

/// Appends the fields of a stored record.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  template <Plain T>
  ByteWriter& fixed(const T& value) {
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  ByteWriter& count(std::size_t number) { return fixed(static_cast<std::uint32_t>(number)); }
  ByteWriter& text(std::string_view bytes) {
    count(bytes.size());
    out_.append(bytes);
    return *this;
  }

 private:
  std::string& out_;
};

/// Reads what a ByteWriter wrote. Throws rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <Plain T>
  T fixed() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::uint32_t count() { return fixed<std::uint32_t>(); }
  std::string_view text() { return take(count()); }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Error(ErrorType::storage, "a stored record is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace millrace::broker
