#include "codec/gunzip.hpp"

#include <array>
#include <new>

#include <fmt/core.h>
#include <zlib.h>

#include "base/error.hpp"

namespace millrace::codec {

struct Gunzip::State {
  z_stream stream{};
  std::string input;
  std::array<char, 65'536> output;
  std::uint64_t inflated = 0;
  std::uint64_t limit = 0;
  std::string fix;
  bool between_files = false;
};

bool is_gzip(std::string_view start) {
  return start.starts_with("\x1F\x8B");
}

Gunzip::Gunzip(std::uint64_t max_inflated_bytes, std::string fix) : state_(std::make_unique<State>()) {
  constexpr int gzip_only = 16 + MAX_WBITS;
  if (inflateInit2(&state_->stream, gzip_only) != Z_OK) throw std::bad_alloc();
  state_->limit = max_inflated_bytes;
  state_->fix = std::move(fix);
}

Gunzip::~Gunzip() {
  inflateEnd(&state_->stream);
}

void Gunzip::feed(std::string compressed) {
  state_->input = std::move(compressed);
  state_->stream.next_in = reinterpret_cast<Bytef*>(state_->input.data());
  state_->stream.avail_in = static_cast<uInt>(state_->input.size());
}

std::string_view Gunzip::next() {
  z_stream& stream = state_->stream;
  stream.next_out = reinterpret_cast<Bytef*>(state_->output.data());
  stream.avail_out = static_cast<uInt>(state_->output.size());
  while (stream.avail_out > 0) {
    if (state_->between_files) {
      if (stream.avail_in == 0) break;
      inflateReset(&stream);
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    state_->between_files = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR) break;
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(ErrorType::decode,
                  fmt::format("the gzip data is damaged: {}", stream.msg ? stream.msg : zError(status)),
                  "Have the sender write it again.");
    }
  }
  const std::size_t size = state_->output.size() - stream.avail_out;
  state_->inflated += size;
  if (state_->inflated > state_->limit) {
    throw Error(ErrorType::limit, fmt::format("the gzip data inflates to more than {} bytes", state_->limit),
                state_->fix);
  }
  return {state_->output.data(), size};
}

void Gunzip::finish() const {
  if (state_->between_files) return;
  throw Error(ErrorType::decode, "the gzip data is cut short",
              "Have the sender write it again, and close it properly.");
}

}  // namespace millrace::codec
