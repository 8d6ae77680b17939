#include <gmock/gmock.h>

#include "base/text.hpp"
#include "codec/codec.hpp"
#include "support/failure.hpp"

namespace millrace::codec {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using enum Encoding;

/// The records, as one JSON array.
std::string read(std::string body, const Format& format) {
  return Value::array(decode(Value::string(std::move(body)), format)).json();
}

std::string write(std::string json, const Format& format) {
  return encode(Value::from_json(std::move(json)), format);
}

std::string refusal(const std::string& body, const Format& format) {
  return test::failure_of([&] { read(body, format); }).describe();
}

std::string write_refusal(const std::string& json, const Format& format) {
  return test::failure_of([&] { write(json, format); }).describe();
}

auto says(const char* problem, const char* fix) {
  return AllOf(HasSubstr(problem), HasSubstr(fix));
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

const std::string mark = "\xEF\xBB\xBF";

TEST(Json, AnObjectSharesTheBodysMemory) {
  const Value body = Value::string(R"({ "id" : 1.0 })");
  EXPECT_EQ(decode(body, {}).at(0).bytes().data(), body.bytes().data());
  EXPECT_EQ(read(mark + "{\r\n}\r\n", {}), "[{\r\n}]");
}

TEST(Json, KeepsEveryDigitAndHalfASurrogatePair) {
  for (const std::string value : {"9007199254740993", "123456789012345678901234567890", "-1e99999999999999999999",
                                  "0.1234567890123456789012345678901234567890", "1E+400", R"("\ud83d")"}) {
    EXPECT_EQ(read("{\"id\":" + value + "}", {}), "[{\"id\":" + value + "}]");
    EXPECT_EQ(read("[ " + value + " ,1]", {json_array}), "[" + value + ",1]");
    EXPECT_EQ(read(value, {json_lines}), "[" + value + "]");
    EXPECT_EQ(read(value, {automatic}), "[" + value + "]");
  }
}

TEST(Json, GivesThePlaceOfAFlaw) {
  EXPECT_THAT(refusal("{\r\n \"é\": 007}", {}), HasSubstr("line 2, column 8: a number has a leading zero"));
  EXPECT_THAT(refusal(R"({"a":1,})", {}), HasSubstr("column 8: a comma has nothing after it"));
  EXPECT_THAT(refusal("{'a':1}", {}), HasSubstr("column 2: expected a name in double quotes"));
  EXPECT_THAT(refusal(R"({"a":"C:\data"})", {}), HasSubstr("a backslash starts no valid escape"));
  EXPECT_THAT(refusal(R"({"a":[1)", {}), HasSubstr("it ends too early"));
  EXPECT_THAT(refusal("", {}), HasSubstr("it is empty"));
  EXPECT_THAT(refusal("// note\n{}", {}), HasSubstr("no comments"));
  EXPECT_THAT(refusal("```json\n{}\n```", {}), HasSubstr("code fence"));
  EXPECT_THAT(refusal("1\n\n{\"a\":NaN}\n", {json_lines}), HasSubstr("line 3, column 6: JSON has no NaN"));
}

TEST(Json, LinesEndInAnyWayAndBlankOnesAreSkipped) {
  EXPECT_EQ(read(mark + "{}\r\n\r\n  \n\"a\"\r" + mark + "[2]", {json_lines}), R"([{},"a",[2]])");
  EXPECT_EQ(read(mark + " a \r\n\r\nb\rc\n", {string_line}), R"([" a ","b","c"])");
}

TEST(Json, AutoFallsBackToTheString) {
  EXPECT_EQ(read(R"({"a":1})", {automatic}), R"([{"a":1}])");
  EXPECT_EQ(read(" {a:1}", {automatic}), R"([" {a:1}"])");
  EXPECT_EQ(read("007", {automatic}), R"(["007"])");
  EXPECT_EQ(read("{}\r\n😀", {text}), R"(["{}\r\n😀"])");
}

TEST(Json, Encodes) {
  EXPECT_EQ(write("[{\r\n  \"a\": \"x \\n y\"\n},\"b\"]", {json_lines}), "{\"a\":\"x \\n y\"}\n\"b\"\n");
  EXPECT_EQ(write("{}", {json_array}), "[{}]");
  EXPECT_EQ(write(R"(["a",1])", {string_line}), "a\n1\n");
  EXPECT_THAT(write_refusal("[]", {json_object}), says("an array", "json_array"));
  EXPECT_THAT(write_refusal(R"(["a","b\nc"])", {string_line}), says("record 2", "json_lines"));
}

TEST(Decode, NamesTheEncodingThatFits) {
  const std::vector<std::pair<Encoding, std::string>> bodies{{json_object, "{\n\"a\":1\n}"},
                                                             {json_array, "[\n{\"a\":1}\n]"},
                                                             {json_lines, "{\"a\":1}\n{\"a\":2}"},
                                                             {csv, "a;b\n1;2"},
                                                             {xml, "<a>\n<b/>\n</a>"}};
  for (const auto& [fitting, body] : bodies) {
    for (const auto& [wrong, unused] : bodies) {
      if (wrong == fitting) continue;
      EXPECT_THAT(refusal(body, {wrong}), HasSubstr("`encoding: " + std::string(name_of(fitting)) + "`, which fits"));
    }
  }
  EXPECT_THAT(refusal("hello\nthere", {}), HasSubstr("`encoding: text`"));
  EXPECT_THAT(refusal("12", {}), says("a number", "`encoding: auto`"));
}

TEST(Decode, RefusesWhatIsNotUtf8) {
  for (std::size_t index = 0; index < encoding_names().size(); ++index) {
    EXPECT_THAT(refusal("a\r\ncaf\xE9", {static_cast<Encoding>(index)}),
                HasSubstr("line 2 holds bytes that are not UTF-8"));
  }
}

TEST(Decode, NeverQuotesTheBody) {
  for (const Encoding encoding : {json_object, json_array, json_lines, csv, xml}) {
    for (const char* body : {"{\"secret\":secret}", "secret,secret\n1,2", "secret,b\nsecret", "\"secret\"secret\n1",
                             "<secret></secrets>", "<a secret='1' secret='2'/>", "secret\xFF"}) {
      EXPECT_THAT(refusal(body, {encoding}), Not(HasSubstr("secret")));
    }
  }
}

TEST(Decode, HasLimits) {
  EXPECT_NO_THROW(read(repeated("[", 1000) + repeated("]", 1000), {json_array}));
  EXPECT_THAT(refusal(repeated("[", 1001) + repeated("]", 1001), {json_array}), HasSubstr("more than 1000 deep"));
  EXPECT_NO_THROW(read(repeated("<a>", 1000) + repeated("</a>", 1000), {xml}));
  EXPECT_THAT(refusal(repeated("<a>", 50'000) + repeated("</a>", 50'000), {xml}), HasSubstr("more than 1000 deep"));
  EXPECT_THAT(refusal(repeated("a\n", max_records + 1), {string_line}), HasSubstr("more than 1000000 records"));
  EXPECT_THAT(refusal(repeated("h", 100'000) + repeated("\n1", 100'000), {csv}), says("32 MiB", "`columns`"));
}

TEST(Csv, ReadsWhatSpreadsheetsSave) {
  EXPECT_EQ(read(mark + "id;note\r\n007;\"two\r\nlines\"\r\n", {csv}), R"([{"id":"007","note":"two\r\nlines"}])");
  for (const char* body : {"a,b\n1,2", "a\tb\r1\t2\r", "a|b\n1|2\n", "\n,\na,b\n\n , \n1,2\n,\n", "a, b\n1, 2",
                           "\"a\", \"b\"\n\"1\" , \"2\"", "a,b,,\n1,2,,", "a,b,\n1,2", ",a,b\n,1,2", " a ,b\n1,2",
                           "sep=;\r\na;b\r\n1;2"}) {
    EXPECT_EQ(read(body, {csv}), R"([{"a":"1","b":"2"}])") << body;
  }
}

TEST(Csv, KeepsCellsAsTheyAre) {
  EXPECT_EQ(read("a;\"b,c\"\n 5\" nail,x ;\"\"\"q\"\" \\\"", {csv}), R"([{"a":" 5\" nail,x ","b,c":"\"q\" \\"}])");
  EXPECT_EQ(read("a,b\n,x\ny,", {csv}), R"([{"a":"","b":"x"},{"a":"y","b":""}])");
  EXPECT_EQ(read("a\n1\n\"2,3\"", {csv}), R"([{"a":"1"},{"a":"2,3"}])");
}

TEST(Csv, TakesOptions) {
  EXPECT_EQ(read("a,x;b\n1,5;2", {.encoding = csv, .delimiter = ";"}), R"([{"a,x":"1,5","b":"2"}])");
  EXPECT_EQ(read("\"Orders\" of May, 2026\n\na;b\n1;2", {.encoding = csv, .skip_rows = 1}), R"([{"a":"1","b":"2"}])");
  EXPECT_EQ(read("1,5;2;3", {.encoding = csv, .columns = {"a", "b", "c"}}), R"([{"a":"1,5","b":"2","c":"3"}])");
  EXPECT_THAT(refusal("a", {.encoding = csv, .delimiter = "\\t"}), HasSubstr("one ASCII character"));
  EXPECT_THAT(refusal("a", {.encoding = csv, .columns = {"a", "a"}}), HasSubstr("twice"));
  EXPECT_THAT(refusal("a\n1", {.encoding = csv, .skip_rows = 2}), HasSubstr("every row"));
}

TEST(Csv, RefusesWhatIsAmbiguous) {
  EXPECT_THAT(refusal("a,b\n\"1\n\",2\n3", {csv}),
              says("row 3 has 1 cell where the header in row 1 has 2", "`columns`"));
  EXPECT_THAT(refusal("a,b\n1,2\n3,4,", {csv}), says("row 3 has 3 cells", "quote"));
  EXPECT_THAT(refusal("a,b,a\n1,2,3", {csv}), says("columns 1 and 3", "`skip_rows: 1`"));
  EXPECT_THAT(refusal("Orders\n\na;b\n1;2", {csv}), says("row 3 has 2 cells", "`skip_rows: 2`"));
  EXPECT_THAT(refusal("Orders,,\na,b,c\n1,2,3", {csv}), says("row 2 has a value in column 2", "`skip_rows: 1`"));
  EXPECT_THAT(refusal("a,x;b\n1;2", {csv}), says("row 1", "`delimiter`"));
  EXPECT_THAT(refusal("\r\n", {csv}), HasSubstr("empty"));
  EXPECT_THAT(refusal("1,2\n", {csv}), says("no rows follow", "`columns`"));
  EXPECT_THAT(refusal("a,b\n1,\"2\n3,4", {csv}), HasSubstr("row 2, column 2 opens a quote"));
  EXPECT_THAT(refusal("a,b\n\"1\"x,2", {csv}), HasSubstr("row 2, column 1 goes on after its closing quote"));
}

TEST(Csv, Encodes) {
  EXPECT_EQ(write(R"([{"a":"x,\"y\"","b":null},{"c":[1],"a":12345678901234567890123}])", {csv}),
            "a,b,c\n\"x,\"\"y\"\"\",,\n12345678901234567890123,,[1]\n");
  EXPECT_EQ(write(R"({"a":1,"b":2,"c":3})", {.encoding = csv, .delimiter = ";", .columns = {"c", "a"}}), "3;1\n");
  EXPECT_THAT(write_refusal("[{},1]", {csv}), HasSubstr("record 2 is a number"));
}

TEST(Csv, KeepsTextFromRunningAsAFormula) {
  const auto cell = [](const char* content) {
    return std::string(
        trim(encode(Value::object({{"a", Value::string(content)}}), {.encoding = csv, .columns = {"a"}})));
  };
  for (const char* formula : {"=1+1", "+SUM(A1)", "-2+3", "@A1", "-1e3+A1", "-inf"}) {
    EXPECT_EQ(cell(formula), std::string("'") + formula);
  }
  for (const char* harmless : {"-5", "-0.25", "-1e-3", "+4930123456", "a=b"}) EXPECT_EQ(cell(harmless), harmless);
  EXPECT_EQ(cell("\t=1"), "\"'\t=1\"");
  EXPECT_EQ(cell("x;=1"), "\"x;=1\"");
  EXPECT_EQ(write(R"({"=a":-5})", {csv}), "'=a\n-5\n");
}

TEST(Xml, BecomesAnObject) {
  EXPECT_EQ(read(mark + "<?xml version=\"1.0\"?>\r\n<!DOCTYPE order SYSTEM \"order.dtd\"><!-- c -->\r\n"
                        "<order id='007'>\r\n <item>a &amp; &#233;</item><gift/><item>\n<![CDATA[<b>]]>\n</item>"
                        "<price currency='EUR'>1.50</price></order>\r\n",
                 {xml}),
            R"([{"id":"007","item":["a & é","<b>"],"gift":"","price":{"currency":"EUR","#text":"1.50"}}])");
  EXPECT_EQ(read("<a>text</a>", {xml}), R"([{"#text":"text"}])");
  EXPECT_EQ(read("<a><n:b>1</n:b></a>", {.encoding = xml, .arrays = {"b"}}), R"([{"b":["1"]}])");
}

TEST(Xml, DropsPrefixesUnlessNamesWouldClash) {
  EXPECT_EQ(read("<s:a xmlns:s='urn:s' xmlns='urn:d'><s:b xmlns:t='urn:t'>1</s:b></s:a>", {xml}), R"([{"b":"1"}])");
  EXPECT_EQ(read("<a id='1'><id>2</id><n:id>3</n:id></a>", {xml}), R"([{"@id":"1","id":"2","n:id":"3"}])");
}

TEST(Xml, RefusesEntitiesAndWhatWouldBeLost) {
  EXPECT_THAT(refusal("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'>]><a>&e;</a>", {xml}),
              HasSubstr("declares entities"));
  EXPECT_THAT(refusal("<a/>\n<a/>", {xml}), says("line 2", "second root"));
  EXPECT_THAT(refusal("<a/>more", {xml}), HasSubstr("text outside the root"));
  EXPECT_THAT(refusal("<a>\n<b></a>", {xml}), HasSubstr("invalid XML at line 2"));
  EXPECT_THAT(refusal("<a>&#xD800;</a>", {xml}), HasSubstr("names no character"));
  EXPECT_THAT(refusal("", {xml}), HasSubstr("no root"));
}

TEST(Xml, Encodes) {
  EXPECT_EQ(
      write(R"({"@id":"\"7","item":["<&>",2],"note":{"#text":"a\r"},"none":null})", {.encoding = xml, .root = "order"}),
      R"(<order id="&#34;7"><item>&lt;&amp;&gt;</item><item>2</item><note>a&#13;</note><none></none></order>)");
  EXPECT_THAT(write_refusal(R"({"a><b":1})", {xml}), HasSubstr("a key at depth 1 is not an XML name"));
  EXPECT_THAT(write_refusal(R"({"a":"\u0001"})", {xml}), HasSubstr("control character"));
  EXPECT_THAT(write_refusal("[1]", {xml}), HasSubstr("an array"));
}

}  // namespace
}  // namespace millrace::codec
