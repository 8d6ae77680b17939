#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace millrace::codec {

/// True if `start`, the first two bytes or more of something, is that of gzip. No UTF-8 text starts that way.
bool is_gzip(std::string_view start);

/// Inflates gzip a piece at a time, so that memory does not depend on how well it was compressed. Files that were
/// joined end to end, as Firehose writes them, are read as one.
class Gunzip {
 public:
  /// `fix` is the solution of the Error for more than that.
  explicit Gunzip(std::uint64_t max_inflated_bytes, std::string fix = {});
  ~Gunzip();

  /// Only once `next` has come back empty.
  void feed(std::string compressed);
  /// Up to 64 KiB, valid until the next call. Empty when it needs to be fed.
  std::string_view next();
  /// Throws if the data stopped short.
  void finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace::codec
