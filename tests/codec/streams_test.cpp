#include <boost/json/parse.hpp>
#include <gmock/gmock.h>
#include <zlib.h>

#include "base/random.hpp"
#include "codec/gunzip.hpp"
#include "codec/json_syntax.hpp"
#include "codec/stream.hpp"
#include "support/failure.hpp"

namespace millrace::codec {
namespace {

using testing::HasSubstr;

/// Makes bodies and records that are dense in the characters that encodings trip over.
class Maker {
 public:
  explicit Maker(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_.next() % bound; }

  std::string from(const std::vector<std::string_view>& pieces, std::size_t most) {
    std::string made;
    for (std::size_t count = below(most + 1); count > 0; --count) made += pieces[below(pieces.size())];
    return made;
  }

  /// Never blank, and never a formula.
  Value cell() {
    const std::vector<std::string_view> pieces{",", ";",  "\t", "|", "\"",  "\n", "\r",
                                               " ", "\\", "<",  "&", "]]>", "é",  "😀"};
    return Value::string(from(pieces, 3) + "0" + from(pieces, 3));
  }

  Value tree(int depth) {
    Value::Members members;
    for (std::size_t key = below(4) + 1; key > 0; --key) {
      const auto child = [&] { return depth > 0 && below(2) == 0 ? tree(depth - 1) : cell(); };
      members.emplace_back("k" + std::to_string(key), below(4) == 0 ? Value::array({child(), child()}) : child());
    }
    return Value::object(members);
  }

  std::vector<Value> table() {
    std::vector<Value> rows;
    Value::Members members(below(4) + 1);
    for (std::size_t row = below(6) + 1; row > 0; --row) {
      for (std::size_t column = 0; column < members.size(); ++column)
        members[column] = {std::string(column + 1, 'c'), cell()};
      rows.push_back(Value::object(members));
    }
    return rows;
  }

  std::vector<Value> streamed(std::string_view body, const Format& format) {
    StreamDecoder decoder(format);
    std::vector<Value> records;
    const auto keep = [&](const std::vector<Value>& more) { records.insert(records.end(), more.begin(), more.end()); };
    for (std::size_t size = 0; !body.empty(); body.remove_prefix(size)) {
      size = std::min(below(9), body.size());
      keep(decoder.feed(body.substr(0, size)));
    }
    keep(decoder.finish());
    return records;
  }

 private:
  Random random_;
};

template <class Decode>
std::string outcome_of(Decode decode_records) {
  try {
    return Value::array(decode_records()).json();
  } catch (const Error& error) {
    return error.message;
  }
}

void expect_round_trip(Maker& maker, const std::vector<Value>& records, const Format& format) {
  const std::string body = encode(is_single_record(format.encoding) ? records.front() : Value::array(records), format);
  EXPECT_EQ(Value::array(decode(Value::string(body), format)).json(), Value::array(records).json()) << body;
  EXPECT_EQ(maker.streamed(body, format), records) << body;
}

TEST(Property, WhatIsEncodedDecodesToTheSame) {
  for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Maker maker(seed);
    for (const Encoding encoding : {Encoding::json_object, Encoding::xml, Encoding::automatic}) {
      expect_round_trip(maker, {maker.tree(2)}, {encoding});
    }
    expect_round_trip(maker, {maker.tree(2), maker.cell()}, {Encoding::json_array});
    expect_round_trip(maker, {maker.cell(), maker.tree(2)}, {Encoding::json_lines});
    expect_round_trip(maker, {maker.cell()}, {Encoding::text});
    expect_round_trip(maker, {Value::string(maker.cell().json()), Value::string(" a")}, {Encoding::string_line});
    expect_round_trip(maker, maker.table(), {Encoding::csv});
    expect_round_trip(maker, maker.table(), {Encoding::csv, "\t"});
  }
}

TEST(Property, ChunksGiveTheSameRecordsOrErrorAsTheWhole) {
  for (std::uint64_t seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    Maker maker(seed);
    const std::string body = maker.from({"\xEF\xBB\xBF"}, 1) + maker.from({"a,b\n"}, 1) +
                             maker.from({"1,2\r\n", "1", "é", ",", ";", "\"", "\"1\"", "\r", "\n", "\r\n", " "}, 10);
    for (const Encoding encoding : {Encoding::csv, Encoding::json_lines, Encoding::string_line}) {
      const Format format{.encoding = encoding, .skip_rows = static_cast<int>(seed % 5 / 4)};
      EXPECT_EQ(outcome_of([&] { return maker.streamed(body, format); }),
                outcome_of([&] { return decode(Value::string(body), format); }))
          << testing::PrintToString(body);
    }
  }
}

TEST(Property, TheJsonGrammarAgreesWithBoosts) {
  int valid = 0;
  for (std::uint64_t seed = 0; seed < 20'000 && !HasFailure(); ++seed) {
    const std::string text =
        Maker(seed).from({"[",    "]",    "{", "}", "{\"a\":", ",", ":", "\"", "\"b\"", "\\", "\\u00e9", "n",
                          "null", "true", "0", "1", "-",       "+", ".", "e",  " ",     "\n", "[]"},
                         5);
    boost::json::error_code error;
    boost::json::parse("[0," + text + "]", error);
    // A number beyond a double takes the text past simdjson.
    EXPECT_EQ(find_json_flaw("[1e999," + text + "]").has_value(), error.failed()) << text;
    valid += error ? 0 : 1;
  }
  EXPECT_GT(valid, 500);
}

TEST(Stream, GivesRecordsAsTheyComeAndCountsLinesAcrossChunks) {
  StreamDecoder decoder({Encoding::json_lines});
  EXPECT_EQ(decoder.feed("1\r\n2\r").size(), 1U);
  EXPECT_EQ(decoder.feed("\n3\n4\n").size(), 3U);
  EXPECT_THAT(test::failure_of([&] { decoder.feed("\xFF\n"); }).message, HasSubstr("line 5"));
}

TEST(Stream, RefusesToHoldTooMuch) {
  const std::string half(StreamDecoder::max_held_bytes / 2 + 1, 'x');
  StreamDecoder decoder({Encoding::text});
  decoder.feed(half);
  EXPECT_THAT(test::failure_of([&] { decoder.feed(half); }).message, HasSubstr("over 32 MiB"));
}

std::string gzipped(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string out(deflateBound(&stream, text.size()) + 16, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

std::string gunzipped(const std::string& compressed, std::size_t chunk, std::uint64_t limit = 1 << 20) {
  Gunzip gunzip(limit);
  std::string out;
  for (std::size_t at = 0; at < compressed.size(); at += chunk) {
    gunzip.feed(compressed.substr(at, chunk));
    for (std::string_view piece = gunzip.next(); !piece.empty(); piece = gunzip.next()) out += piece;
  }
  gunzip.finish();
  return out;
}

TEST(Gunzip, ReadsJoinedFilesInChunksOfAnySize) {
  const std::string first(131'072, 'a');
  const std::string joined = gzipped(first) + gzipped("") + gzipped("last");
  EXPECT_TRUE(is_gzip(joined));
  for (const std::size_t chunk : {1, 7, 100'000}) EXPECT_TRUE(gunzipped(joined, chunk) == first + "last");
}

TEST(Gunzip, RefusesWhatIsShortDamagedOrTooLarge) {
  std::string data = gzipped(std::string(1000, 'a'));
  EXPECT_EQ(gunzipped(data, 9, 1000).size(), 1000U);
  EXPECT_EQ(test::failure_of([&] { gunzipped(data, 9, 999); }).type, ErrorType::limit);
  EXPECT_THAT(test::failure_of([&] { gunzipped(data.substr(0, data.size() - 1), 9); }).message, HasSubstr("cut short"));
  data[data.size() - 6] ^= 1;
  EXPECT_THAT(test::failure_of([&] { gunzipped(data, 9); }).message, HasSubstr("damaged"));
}

}  // namespace
}  // namespace millrace::codec
