#include <fmt/core.h>

#include "base/text.hpp"
#include "running.hpp"

namespace millrace::script {
namespace {

TEST(Filter, KeepsOrDropsAndWantsABoolean) {
  const Outcome kept = outcome_of({filter("body.total > 0")}, R"({"total":5})");
  EXPECT_EQ(kept.completed, 1U);
  EXPECT_FALSE(kept.filtered || kept.failure || kept.body);

  const Outcome dropped = outcome_of({set("a", "1"), filter("body.a > 1"), set("b", "2")});
  EXPECT_EQ(dropped.completed, 1U);
  EXPECT_TRUE(dropped.filtered);
  EXPECT_EQ(summary_of(dropped), R"({"a":1})");

  EXPECT_EQ(body_after({filter("body.name")}, R"({"name":"x"})"), "the condition gave a string, not true or false");
}

TEST(Set, LeavesEveryOtherByteAlone) {
  EXPECT_EQ(body_after({set("tax", "body.total * 0.2")}, "{ \"total\" : 10.0,\n \"e\":\"\\u00e9\" \n}"),
            "{ \"total\" : 10.0,\n \"e\":\"\\u00e9\",\"tax\":2 \n}");
  EXPECT_EQ(body_after({set("a", "body.a + 1")}, R"({"a":1, "\u0061" : 2 , "b":1.50})"),
            R"({"a":3, "\u0061" : 3 , "b":1.50})");
  EXPECT_EQ(body_after({set("a", "body.a")}, R"({ "a": 1 })"), "unchanged");
  EXPECT_EQ(body_after({set("a", "null")}, "{ }"), R"({"a":null })");
}

TEST(Set, FollowsPathsInOrderAndCreatesWhatIsMissing) {
  const Operation several{
      Set{{{"c.name", "'Ann'"}, {"list[0].n", "body.c.name.length"}, {"['a.b']", "{x: body.list}"}}}};
  EXPECT_EQ(body_after({several, set("list[1]", "true")}, R"({"c":null})"),
            R"({"c":{"name":"Ann"},"list":[{"n":3},true],"a.b":{"x":[{"n":3}]}})");
  EXPECT_EQ(body_after({set("constructor.toString", "1")}), R"({"constructor":{"toString":1}})");
}

TEST(Set, ExplainsWhatItRefuses) {
  EXPECT_EQ(body_after({set("a", "body.missing")}), "cannot set a: the value is undefined");
  EXPECT_TRUE(mentions(body_after({set("a", "body.missing * 2")}), "NaN"));
  EXPECT_TRUE(mentions(body_after({set("a", "[1 / 0]")}), "Infinity"));
  EXPECT_TRUE(mentions(body_after({set("a", "1")}, "[]"), "the body is an array"));
  EXPECT_TRUE(mentions(body_after({set("a", "1")}, "\"text\""), "the body is a string"));
  EXPECT_TRUE(mentions(body_after({set("a.b", "1")}, R"({"a":5})"), "through a number"));
  EXPECT_TRUE(mentions(body_after({set("a[4000000000]", "1")}, R"({"a":[]})"), "gap"));
}

TEST(Function, ReturnsOrChangesTheBody) {
  EXPECT_EQ(body_after({function("return {id: body.id}")}, R"({"id":1,"x":2})"), R"({"id":1})");
  EXPECT_EQ(body_after({function("body.n++; delete body.x // done")}, R"({"n":1,"x":2})"), R"({"n":2})");
  EXPECT_EQ(body_after({function("body = [body]; return")}), "[{}]");
  EXPECT_EQ(body_after({function("return null")}), "null");
  EXPECT_EQ(body_after({function("const item = 1, error = 2; return item + error")}), "3");
  EXPECT_EQ(body_after({set("a", "1"), function("return {b: body.a}"), set("c", "body.b")}), R"({"b":1,"c":1})");
  EXPECT_TRUE(outcome_of({function("return 'text'")}).body->is_string());
}

TEST(Function, ThatOnlyReadsLeavesTheBytes) {
  for (const char* source :
       {"if (body.a < 0) throw 1", "const a = body.a; body.a = a", "return body", "return {...body}"}) {
    EXPECT_EQ(body_after({function(source)}, R"({ "a": 1.0, "big": 12345678901234567890, "2": 1e999 })"), "unchanged");
  }
}

TEST(Function, SeesAndChangesTheRestOfTheMessage) {
  const Scope scope{.body = json("{}"),
                    .attributes = json(R"({"kind":"order"})"),
                    .meta = json(R"({"messageId":"m1"})"),
                    .vars = json("{}"),
                    .locals = json(R"({"index":3})")};
  const Outcome outcome = outcome_of({function("attributes.id = meta.messageId; meta.messageId = 0"),
                                      {Function{.source = "vars.a = 1; return [index, typeof item]", .into = "found"}},
                                      {Evaluate{{"vars.found[0]", "meta.messageId", "params"}}}},
                                     scope);
  EXPECT_EQ(summary_of(outcome), "unchanged");
  EXPECT_EQ(outcome.attributes, json(R"({"kind":"order","id":"m1"})"));
  EXPECT_EQ(outcome.vars, json(R"({"a":1,"found":[3,"undefined"]})"));
  EXPECT_EQ(outcome.values, (std::vector<std::optional<Value>>{json("3"), Value::string("m1"), std::nullopt}));
  EXPECT_FALSE(outcome_of({function("const kind = attributes.kind")}, scope).attributes);
  EXPECT_TRUE(mentions(summary_of(outcome_of({function("vars = 5")}, scope)), "must stay an object"));
}

TEST(Function, RefusesWhatJsonCannotHold) {
  for (const auto& [source, word] :
       std::vector<std::pair<std::string, std::string>>{{"body.a = {b: [NaN]}", "NaN"},
                                                        {"return () => 1", "a function"},
                                                        {"return Promise.resolve(1)", "Promise"},
                                                        {"return {then() {}}", "a function"},
                                                        {"body.a = new Map()", "Map"},
                                                        {"body.a = new Date('never')", "invalid Date"},
                                                        {"body.self = body", "contains itself"},
                                                        {"body = undefined", "undefined"}}) {
    EXPECT_TRUE(mentions(body_after({function(source)}), word));
  }
  EXPECT_EQ(body_after({function("return {a: undefined, at: new Date(0)}")}), R"({"at":"1970-01-01T00:00:00.000Z"})");
}

TEST(Expressions, LeaveTheMessageAsItWas) {
  for (const char* meddling :
       {"body.list.pop() > 0", "(body.list[0] = 9) > 0", "delete body.list", "++body.list[0] > 0",
        "body.list['rev' + 'erse']() !== 0", "!!Object.assign(body, {list: 1})"}) {
    EXPECT_EQ(body_after({set("n", "1"), filter(meddling), set("copy", "[body.n, body.list]")}, R"({"list":[1,2]})"),
              R"({"list":[1,2],"n":1,"copy":[1,[1,2]]})");
  }
}

TEST(Failure, LeavesWhatEarlierOperationsDid) {
  for (const Operation& failing :
       {function("body.a.b = 2; vars.x = 2; throw 1"), function("body.a.b = 2; vars.x = 2; for (;;);", 10ms),
        Operation{Set{{{"a.b", "2"}, {"c", "undefined"}}}},
        Operation{Set{{{"a.b", "2"}, {"c", "(() => { for (;;); })()"}}}, 10ms}}) {
    const Outcome outcome = outcome_of({function("vars.x = 1"), set("a.b", "1"), failing, set("z", "1")});
    EXPECT_EQ(outcome.completed, 2U);
    EXPECT_TRUE(outcome.failure);
    EXPECT_EQ(outcome.body, json(R"({"a":{"b":1}})"));
    EXPECT_EQ(outcome.vars, json(R"({"x":1})"));
  }
}

TEST(Numbers, KeepEveryDigit) {
  const std::string numbers =
      R"("id":12345678901234567890,"a":0.12345678901234567890123,)"
      R"("b":0.12345678901234567890124,"huge":1e999,"tiny":-1e-999,"one":1.00000000000000000001)";
  const std::string body = "{" + numbers + "}";
  EXPECT_EQ(body_after({function("body.n = 1")}, body), "{" + numbers + R"(,"n":1})");
  EXPECT_EQ(body_after({function("return {...body, n: 0}")}, body), "{" + numbers + R"(,"n":0})");
  EXPECT_EQ(body_after({set("in.n", "body.in.b")}, R"({"in":)" + body + "}"),
            R"({"in":{)" + numbers + R"(,"n":0.12345678901234567890124}})");
  EXPECT_EQ(value_of("[typeof body.id, body.id + 1n, typeof body.a]", body),
            R"(["bigint",12345678901234567891,"number"])");
  EXPECT_EQ(value_of("body.one", body), "1.00000000000000000001");
  EXPECT_EQ(value_of("body.huge", body), "1e999");
  EXPECT_EQ(value_of("body", "-9007199254740993"), "-9007199254740993");
  EXPECT_EQ(value_of("typeof body", "9007199254740991"), R"("number")");
  EXPECT_EQ(value_of("JSON.parse(JSON.stringify([body.id]))", body), "[12345678901234567890]");
  const std::string endless(100'000, '7');
  EXPECT_EQ(value_of("body.n", R"({"n":)" + endless + "}"), endless);
  EXPECT_TRUE(mentions(outcome_of({set("x", "body.id * 2")}, body).failure->solution, "BigInt"));
}

TEST(Text, SurvivesWhateverItHolds) {
  EXPECT_EQ(body_after({function("body.n = body.é.length")}, R"({"é":"😀\u0000\u0001\ud800"})"),
            R"({"é":"😀\u0000\u0001\ud800","n":5})");
  EXPECT_EQ(body_after({set("n", "body.é + body.a")}, R"({"é":1,"\ud800":0,"a":2})"),
            R"({"é":1,"\ud800":0,"a":2,"n":3})");
  const Value raw = Value::string(std::string("a\0\1\2é", 6));
  EXPECT_EQ(outcome_of({evaluate("body")}, Scope{.body = raw}).values.at(0), raw);
  EXPECT_TRUE(mentions(summary_of(outcome_of({evaluate("body")}, Scope{.body = Value::string("\xff")})), "UTF-8"));
}

TEST(Text, ProtoIsAKeyLikeAnyOther) {
  EXPECT_EQ(body_after({function("body.b = body.a ?? 0")}, R"({"__proto__":{"a":1}})"),
            R"({"__proto__":{"a":1},"b":0})");
  EXPECT_EQ(body_after({set("__proto__.a", "1"), set("b", "body.a ?? 0")}), R"({"__proto__":{"a":1},"b":0})");
}

TEST(Text, NestsAThousandDeep) {
  const std::string deep = std::string(999, '[') + "12345678901234567890" + std::string(999, ']');
  EXPECT_EQ(body_after({function("body.n = 1")}, R"({"a":)" + deep + "}"), R"({"a":)" + deep + R"(,"n":1})");
  EXPECT_EQ(value_of("body.n", R"({"a":)" + deep + R"(,"n":1})"), "1");
}

TEST(Errors, PassOnWhatTheAuthorThrowsWithItsLine) {
  EXPECT_EQ(body_after({function("\n\nthrow new Error('bad ' + body.id)")}, R"({"id":7})"), "bad 7 (line 3)");
  EXPECT_EQ(body_after({function("throw TypeError('no')")}), "TypeError: no (line 1)");
  EXPECT_EQ(body_after({function("throw 'plain'")}), "plain");
  EXPECT_EQ(body_after({function("throw {code: 5}")}), R"({"code":5})");
  EXPECT_TRUE(mentions(body_after({function("class Bad extends RangeError { constructor() { super('no'); "
                                            "this.name = 'Bad' } }; throw new Bad()")}),
                       "Bad: no"));
}

TEST(Errors, QuoteCodeButNeverData) {
  EXPECT_EQ(value_of("body.a.b"), "TypeError: undefined is not an object (evaluating 'body.a.b')");
  EXPECT_EQ(value_of("bdy"), "ReferenceError: Can't find variable: bdy");
  EXPECT_EQ(value_of("body.s()", R"({"s":"x"})"), "TypeError: body.s is not a function");
  EXPECT_EQ(body_after({function("\nreturn JSON.parse('{')")}), "SyntaxError: JSON Parse error (line 2)");
  for (const char* source : {"JSON.parse(body.s)",
                             "BigInt(body.s)",
                             "new RegExp(body.s)",
                             "body.s()",
                             "new body.s()",
                             "'a' in body.s",
                             "1 instanceof body.s",
                             "[1].map(body.s)",
                             "(1).toLocaleString(body.s)",
                             "body.s[body.s] = 1",
                             "null[body.s]",
                             "new Date().toLocaleString('en', {timeZone: body.s})",
                             "Object.freeze({})[body.s] = 1",
                             "Symbol(body.s) + ''",
                             "const {[body.s]: x} = null",
                             "new Map([body.s])",
                             "Reflect.ownKeys(body.s)",
                             "'a'.normalize(body.s)",
                             "Object.defineProperty(Object.freeze({[body.s]: 1}), body.s, {value: 2})",
                             "Function(body.s)",
                             "try { JSON.parse(body.s) } catch (e) { throw e }",
                             "body[body.s].x",
                             "decodeURIComponent('%' + body.s)"}) {
    const Outcome outcome = outcome_of({function(source)}, R"({"s":"secret("})");
    ASSERT_TRUE(outcome.failure) << source;
    EXPECT_EQ(outcome.failure->type, ErrorType::script) << source;
    EXPECT_FALSE(mentions(outcome.failure->describe(), "secret")) << outcome.failure->message;
  }
}

TEST(Isolation, NoMessageLeavesATrace) {
  for (const char* source :
       {"leak = body", "globalThis.leak = body", "Object.prototype.leak = body", "Math.leak = body",
        "Array.prototype.map = null", "JSON.parse.leak = body", "Object.prototype.toString = null",
        "({}).toString.leak = body", "Object.getPrototypeOf([].values()).leak = body",
        "Object.getPrototypeOf(function* () {}).prototype.leak = body", "Error.leak = body",
        "try { fetch() } catch (e) { e.constructor.leak = body }"}) {
    EXPECT_TRUE(outcome_of({function(source)}).failure) << source;
  }
  EXPECT_EQ(value_of("/(s.*)/.test(body.s)", R"({"s":"secret"})"), "true");
  EXPECT_EQ(value_of("RegExp.$1 ?? RegExp.input"), "undefined");
  EXPECT_EQ(body_after({function("const n = {}; n.constructor = 1; n.valueOf = 2; return n")}),
            R"({"constructor":1,"valueOf":2})");
  EXPECT_TRUE(mentions(outcome_of({function("console.log(1)")}).failure->solution, "log step"));
}

TEST(Limits, EachOperationHasItsOwnTimeout) {
  const std::string busy = "const end = Date.now() + 60; while (Date.now() < end);";
  const Outcome outcome = outcome_of({function(busy), function("try { for (;;); } finally { for (;;); }", 20ms)});
  EXPECT_EQ(outcome.completed, 1U);
  EXPECT_EQ(outcome.failure->type, ErrorType::script_timeout);
  EXPECT_TRUE(mentions(outcome.failure->message, "20ms"));
  EXPECT_EQ(outcome_of({function("throw {get message() { for (;;); }}", 10ms)}).failure->type,
            ErrorType::script_timeout);
  EXPECT_TRUE(mentions(body_after({function("const f = () => f(); f()")}), "call stack"));
}

TEST(Program, SaysWhatItReads) {
  const Reads reads = Program({filter("body.meta > 0 && [...vars.list].length > index")}).reads();
  EXPECT_TRUE(reads.body && reads.vars && reads.locals);
  EXPECT_FALSE(reads.meta || reads.attributes);
  EXPECT_TRUE(Program({set("a", "1")}).reads().body);
  EXPECT_EQ(value_of("b\\u006fdy.a + arguments[0].b", R"({"a":1,"b":2})"), "3");
}

/// Random bodies and programs, run once as they are and once with the whole body forced on JavaScript.
class Shortcuts : public testing::Test {
 protected:
  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[random_.next() % choices.size()]);
  }

  std::string object(int depth) {
    std::vector<std::string> members(random_.next() % 5);
    for (std::string& member : members) {
      const std::string key = pick({"a", "b", "c", "\\u0061", "é", "a\\\"", "toString", "__proto__", ""});
      const std::string value =
          depth > 0 && random_.fraction() < 0.3
              ? object(depth - 1)
              : pick({"1", "-2.50", "null", "true", R"("},\"a\":")", "[1, {\"a\":2}]", "[]", "12345678901234567890"});
      member = fmt::format("{0}\"{1}\"{0}:{0}{2}{0}", pick({"", "", " ", "\n\t"}), key, value);
    }
    return "{" + join(members, ",") + "}";
  }

  std::string expression() {
    return pick({"body.a", "body?.b ?? 0", "body.a?.b ?? body.c ?? null", "[body.a, body.c]", "typeof body.é", "7",
                 "body.hasOwnProperty('b')", "`${typeof body.c}`", "body.a?.pop?.() ?? 1", "(body.b = 5)",
                 "{a: body.b}", "body\n.c ?? 1", "typeof body.toString",
                 "(body.f = function () { return this.c ?? 1 }, body.f())"});
  }

  Random random_{2};
};

TEST_F(Shortcuts, GiveWhatAFunctionOnTheWholeBodyGives) {
  for (int round = 0; round < 400; ++round) {
    const std::string body = object(2);
    std::vector<Operation> quick;
    std::vector<Operation> plain;
    for (std::uint64_t count = 1 + (random_.next() % 4); count > 0; --count) {
      const std::string path = pick({"a", "b", "d", "é", "d.e"});
      const std::string source = expression();
      quick.push_back(set(path, source));
      plain.push_back(function(fmt::format(
          "const copy = (value) => JSON.parse(JSON.stringify(value)), value = copy((body => ({}))(copy(body))); {} "
          "body.{} = value",
          source, path == "d.e" ? "if (Array.isArray(body.d = body.d ?? {})) throw 1;" : "", path)));
    }
    const Outcome got = outcome_of(quick, body);
    const Outcome expected = outcome_of(plain, body);
    ASSERT_EQ(got.completed, expected.completed) << body << summary_of(got) << summary_of(expected);
    ASSERT_EQ(value_of("body", got.body.value_or(json(body)).json()),
              value_of("body", expected.body.value_or(json(body)).json()))
        << body;
  }
}

}  // namespace
}  // namespace millrace::script
