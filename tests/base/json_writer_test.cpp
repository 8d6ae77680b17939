#include "base/json_writer.hpp"

#include <boost/json/serialize.hpp>
#include <gtest/gtest.h>

#include "base/random.hpp"

namespace millrace {
namespace {

TEST(JsonWriter, QuotesAnyBytesAsBoostJsonDoes) {
  Random random(11);
  for (int round = 0; round < 300; ++round) {
    // From every byte at random, through a few in plain text, to nothing but the longest escape.
    const double share = std::array{1.0, 0.1, 0.001, 0.0}[round % 4];
    std::string text(random.next() % 7000, round % 8 == 3 ? '\x01' : 'a');
    for (char& byte : text) {
      if (random.fraction() < share) byte = static_cast<char>(random.next());
    }
    ASSERT_EQ(json_quoted(text), boost::json::serialize(boost::json::string_view(text))) << "in round " << round;
  }
  for (const std::size_t size : {0, 63, 64, 65, 2047, 2048, 2049, 4096}) {
    const std::string longest(size, '\x01');
    EXPECT_EQ(json_quoted(longest), boost::json::serialize(boost::json::string_view(longest))) << size;
  }
}

}  // namespace
}  // namespace millrace
