#include "running.hpp"

namespace millrace::script {
namespace {

/// Large enough to be shared.
Value large_object(const std::string& members) {
  return json("{" + members + R"(,"pad":")" + std::string(3000, 'x') + "\"}");
}

/// As the items of a loop would: each must fare as the first does, which has a copy of its own.
void expect_each_time(const std::vector<Operation>& operations, const Value& shared, const std::string& body) {
  std::optional<Value> first_vars;
  for (int item = 0; item < 6; ++item) {
    const Outcome outcome = outcome_of(operations, {.body = json("{}"), .meta = shared, .vars = shared});
    EXPECT_EQ(summary_of(outcome), body) << "item " << item;
    if (item == 0) first_vars = outcome.vars;
    EXPECT_EQ(outcome.vars, first_vars) << "item " << item << " of " << body;
  }
}

TEST(SharedScope, NoItemSeesWhatAnotherDid) {
  for (const auto& [source, body] : std::vector<std::pair<std::string, std::string>>{
           {"body.n = vars.list[1] + meta.list[0]", R"({"n":3})"},
           {"vars.list.push(3); return vars.list", "[2,1,3]"},
           {"meta.list[0]++; return meta.list", "[3,1]"},
           {"body.list = vars.list; body.list.sort()", R"({"list":[1,2]})"},
           {"vars = {n: vars.list.length}; return 1", "1"},
           {"try { vars.list.pop() } catch {} return vars.list", "[2]"},
           {"Reflect.set(vars.list, 0, 7); return vars.list", "[7,1]"},
           {"throw new Error(`no ${vars.list}`)", "no 2,1 (line 1)"},
       }) {
    expect_each_time({function(source)}, large_object(R"("list":[2,1])"), body);
  }
  expect_each_time(
      {set("a", "1"), set("b", "vars.list.sort()"), {Function{"return vars.list[0]", "first"}}, set("c", "vars.first")},
      large_object(R"("list":[2,1])"), R"({"a":1,"b":[1,2],"c":2})");
}

TEST(SharedScope, LongNumbersKeepTheirDigits) {
  for (const std::string number : {"0.12345678901234567890123", "12345678901234567890123"}) {
    expect_each_time({set("n", "vars.n")}, large_object("\"n\":" + number), "{\"n\":" + number + "}");
  }
}

TEST(SharedScope, AnotherValueOrARefusedMessageInBetweenMixesNothingUp) {
  // More than can be kept.
  std::vector<Value> values(20);
  for (std::size_t n = 0; n < values.size(); ++n) values[n] = large_object("\"n\":" + std::to_string(n));
  for (int turn = 0; turn < 60; ++turn) {
    const int n = turn * 7 % (turn < 20 ? 3 : 20);
    const Outcome refused = outcome_of({set("n", "vars.n + item")},
                                       {.body = json("{}"), .vars = values[19 - n], .locals = Value::string("\xFF")});
    EXPECT_TRUE(refused.failure);
    for (int item = 0; item < 4; ++item) {
      EXPECT_EQ(outcome_of({evaluate("vars.n")}, {.vars = values[n]}).values.at(0), json(std::to_string(n)));
    }
  }
}

}  // namespace
}  // namespace millrace::script
