#include <gtest/gtest.h>

#include "base/digest.hpp"
#include "base/repeat_folder.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "base/value.hpp"

namespace millrace {
namespace {

TEST(Duration, IsReadAsPeopleTypeIt) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("30"), 30s);
  EXPECT_EQ(parse_duration("1.5 S"), 1500ms);
  EXPECT_EQ(parse_duration("1h 30m"), 90min);
  EXPECT_EQ(parse_duration("4 days"), 96h);
  for (const char* wrong : {"", "s", "-1s", "1x", "1h30", "nan", "inf", "1,5s", "99999999999d"}) {
    EXPECT_EQ(parse_duration(wrong), std::nullopt) << wrong;
  }
  EXPECT_EQ(format_duration(90s), "90s");
  EXPECT_EQ(format_duration(48h), "2d");
}

TEST(Rfc3339, KeepsFractionsAndAppliesOffsets) {
  EXPECT_EQ(format_rfc3339(parse_rfc3339("2027-01-04T19:26:05.25+01:00").value()), "2027-01-04T18:26:05.250Z");
  EXPECT_EQ(parse_rfc3339("1970-01-01T00:00:01Z"), WallTime(1s));
  EXPECT_EQ(parse_rfc3339("2027-01-04"), std::nullopt);
}

TEST(Base64, RoundTripsAndRefusesTheRest) {
  for (const std::string& bytes : {std::string(), std::string("a"), std::string("ab"), std::string("\0\xFF\x80", 3)}) {
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
  }
  for (const char* wrong : {"a", "a===", "a=b=", "!!!!"}) EXPECT_EQ(from_base64(wrong), std::nullopt) << wrong;
}

TEST(NearestName, FindsOnlyWhatIsClose) {
  const std::vector<std::string_view> names{"queue", "visibility_timeout", "wait_time"};
  EXPECT_EQ(nearest_name("qeueu", names), "queue");
  EXPECT_EQ(nearest_name("visibilityTimeout", names), "visibility_timeout");
  EXPECT_EQ(nearest_name("visibility", names), "visibility_timeout");
  EXPECT_EQ(nearest_name("colour", names), std::nullopt);
}

TEST(Value, GivesChildrenWithEveryDigit) {
  const Value value =
      Value::from_json(R"( {"id": 123456789012345678901234567890, "a\n": ["x\"", {"b": [ ]} , 1.10]} )");
  EXPECT_EQ(value.member("id")->bytes(), "123456789012345678901234567890");
  const std::vector<Value> elements = value.member("a\n")->elements();
  ASSERT_EQ(elements.size(), 3U);
  EXPECT_EQ(elements[0], Value::string("x\""));
  EXPECT_EQ(Value::array(elements).bytes(), R"(["x\"",{"b": [ ]},1.10])");
}

TEST(RepeatFolder, ShowsARepeatOnceAWindowAndCountsTheRest) {
  log::RepeatFolder folder;
  const Time start{};
  EXPECT_EQ(folder.admit(&folder, "down", start), "down");
  EXPECT_EQ(folder.admit(&folder, "down", start + 1s), std::nullopt);
  EXPECT_EQ(folder.admit(&folder, "down", start + 30s), "down (1 more like this left out)");
}

}  // namespace
}  // namespace millrace
