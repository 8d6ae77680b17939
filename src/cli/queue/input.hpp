#pragma once

#include "codec/gunzip.hpp"
#include "codec/stream.hpp"
#include "net/descriptor.hpp"

namespace millrace::cli {

/// The records of a file or of standard input, gzipped or not, a few at a time.
class Input {
 public:
  /// An empty `path`, or `-`, is standard input. With an encoding of `auto`, the name and the start choose one.
  Input(std::string path, codec::Format format);

  /// It may give none: it waits only a moment for a pipe, so that the loop goes on.
  std::vector<Value> read();
  bool done() const { return done_; }

  const std::string& name() const { return name_; }
  codec::Encoding encoding() const { return format_.encoding; }
  bool is_terminal() const;
  std::uint64_t bytes_read() const { return bytes_read_; }
  /// 0 if it is not known.
  std::uint64_t size() const { return size_; }

 private:
  /// Empty at the end, and nothing if there is no more yet.
  std::optional<std::string> read_raw();
  std::optional<std::string> read_text();
  std::vector<Value> decode(std::string text);

  std::string name_;
  codec::Format format_;
  net::FileHandle file_;
  std::uint64_t size_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::optional<codec::Gunzip> gunzip_;
  /// What has come before the encoding is chosen.
  std::string start_;
  std::optional<codec::StreamDecoder> decoder_;
  bool raw_ended_ = false;
  bool done_ = false;
};

}  // namespace millrace::cli
