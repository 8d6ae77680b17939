#include "script/syntax.hpp"

#include "running.hpp"
#include "script/template.hpp"
#include "support/failure.hpp"

namespace millrace::script {
namespace {

using test::failure_of;

TEST(Syntax, AcceptsWhatPeopleWrite) {
  for (const char* source : {"{a: 1}", "body.a // why", "body.a > 0;\n", "body.async + 'import' + /async/.source",
                             "{async: 1, import: 2}", "`important`"}) {
    EXPECT_FALSE(check_expression(source)) << source;
  }
  for (const char* source : {"", "let body = 1 // mine", "const item = 1, async = 2; return {item}"}) {
    EXPECT_FALSE(check_function(source)) << source;
  }
}

TEST(Syntax, NoSourceLeavesItsWrapper) {
  for (const char* source : {"", "1) + (2", "1); (2", "1] + [2", "1 /*", "...body", "// nothing", "1; 2"}) {
    EXPECT_TRUE(check_expression(source)) << source;
  }
  for (const char* source : {"})(); (function () {", "}, function () {", "})(), (function () {", "} other() {", "/*"}) {
    EXPECT_TRUE(check_function(source)) << source;
  }
  EXPECT_EQ(failure_of([] { Program({filter("1) + (2")}); }).type, ErrorType::script);
}

TEST(Syntax, NamesTheLineAndTheCause) {
  EXPECT_EQ(check_function("const a = 1;\nconst = 2;\nreturn a")->line, 2);
  EXPECT_EQ(check_function("if (body) {\n  return 1;\n")->line, 2);
  EXPECT_TRUE(mentions(check_expression("body.total >")->message, "ends too soon"));
  EXPECT_TRUE(mentions(check_function("return (async () => 1)()")->message, "Promise"));
  EXPECT_TRUE(mentions(check_function("return await fetch(body.url)")->message, "http or exec step"));
  EXPECT_TRUE(mentions(check_function("import('fs')")->message, "`import`"));
  EXPECT_TRUE(check_expression(std::string("'\0'", 3)));
}

TEST(Syntax, ChecksPaths) {
  for (const char* path : {"a", "a.b[0].c", "first name", "content-type", R"(a["b.c"]['d'])", "größe"}) {
    EXPECT_FALSE(check_path(path)) << path;
  }
  for (const char* path : {"", "a.", ".a", "a..b", "a[", "a[-1]", "a[x]", "[0]", "a[0]b", "a['b", "a]"}) {
    EXPECT_TRUE(check_path(path)) << path;
  }
}

std::optional<Value> rendered(std::string_view text, std::string body,
                              Template::Escape escape = Template::Escape::none) {
  const Template parsed = Template::parse(text);
  return parsed.render(outcome_of({{Evaluate{parsed.expressions()}}}, std::move(body)).values, escape);
}

TEST(Template, AloneKeepsTheTypeAndInTextWritesJson) {
  const std::string body = R"({"n":12345678901234567890,"o":{"a":[1]},"s":"é\""})";
  EXPECT_EQ(rendered("{{ body.o }}", body), json(R"({"a":[1]})"));
  EXPECT_EQ(rendered("{{ body.o }}\n", body), json(R"({"a":[1]})"));
  EXPECT_EQ(rendered("{{ body.missing }}", body), std::nullopt);
  EXPECT_EQ(rendered("{{body.n}} {{ body.o }} {{ body.s }}!", body),
            Value::string(R"(12345678901234567890 {"a":[1]} é"!)"));
  EXPECT_EQ(rendered("plain }}", body), Value::string("plain }}"));
  EXPECT_EQ(failure_of([&] { rendered("id {{ body.id }}", body); }).message, "{{ body.id }} is undefined");
}

TEST(Template, FindsTheClosingBraces) {
  EXPECT_EQ(rendered("{{ '}}' }}{{ '{{' }}{{ {a:{b:1}}}}}", "{}"), Value::string(R"(}}{{{"a":{"b":1}}})"));
  EXPECT_TRUE(mentions(failure_of([] { Template::parse("a {{ body"); }).message, "not closed"));
  EXPECT_TRUE(mentions(failure_of([] { Template::parse("{{ 1 + }} {{ 2 }}"); }).message, "in {{ 1 + }}"));
}

TEST(Template, ExpandsOnlyItsPlainText) {
  const Template parsed =
      Template::parse("${A}{{ `${A}` }}", [](std::string_view text) { return text.empty() ? "" : "{{"; });
  EXPECT_EQ(parsed.expressions(), std::vector<std::string>{"`${A}`"});
  EXPECT_EQ(parsed.render(std::vector<std::optional<Value>>{json("1")}), Value::string("{{1"));
}

TEST(Template, KeepsValuesFromReshapingAUrl) {
  const auto url = [](std::string_view text, std::string body) {
    return std::string(rendered(text, std::move(body), Template::Escape::url)->bytes());
  };
  EXPECT_EQ(url("http://h/{{ body }}", R"("../a b?é#%&")"), "http://h/..%2Fa%20b%3F%C3%A9%23%25%26");
  EXPECT_EQ(url("{{ body }}", R"("http://h/a?b")"), "http://h/a?b");
  EXPECT_EQ(url("http://h/../v{{ body }}?p=/{{ body }}", R"("..")"), "http://h/../v..?p=/..");
  for (const char* text : {"http://h/a/{{ body }}", "http://h/{{ body }}{{ body }}/b", "http://h/.{{ body }}?q"}) {
    EXPECT_TRUE(mentions(failure_of([&] { url(text, R"(".")"); }).message, "another path"));
  }
}

}  // namespace
}  // namespace millrace::script
