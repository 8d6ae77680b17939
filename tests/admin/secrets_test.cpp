#include <fmt/core.h>
#include <gmock/gmock.h>

#include "admin/editing/secret_keeper.hpp"
#include "engine/file/yaml.hpp"
#include "nodes/all.hpp"
#include "support/failure.hpp"

namespace millrace::admin {
namespace {

using testing::HasSubstr;
using testing::Not;

/// In each, the secret and nothing else holds `S3C`.
std::vector<std::string> sound_texts() {
  return {
      "connections:\n  default:\n    secret_access_key: S3C/a+b # note\n    region: eu-west-1\n",
      "connections: {é: {region: é, external_id: S3C, session_token: \"S3C\\\" S3C\"}}\n",
      "connections: {set: {'secret_access_key': 'it''s S3C', access_key_id: S3C}}\n",
      "\xEF\xBB\xBF{\"password\":\"S3C\"}",
      "a:\r\n  token: S3C\r\n  b: c\r\n",
      "a:\n  token: |-\n    S3C\n      S3C # S3C\n  b: c\n",
      "a:\n  token:\n    S3C\n    S3C\n  b: c\n",
      "a:\n  token: !!str &key S3C\n  password: *key\n",
      "shared: &key S3C\na: {token: *key}\n",
      "common: &common {external_id: S3C}\na:\n  <<: *common\n",
      "a:\n  token: ${TOKEN:-S3C}\n  password: ${A}S3C${B}\n",
      "steps:\n  - http: {url: \"https://me:S3C@example.com/\"}\n",
      "steps:\n  - http: {headers: {Authorization: Bearer S3C, X-Api-Key: S3C}}\n",
      "steps:\n  - exec: {env: {DB_PASSWORD: S3C}}\n",
      "a: b # token: S3C\n# secret_access_key: S3C\n",
  };
}

std::vector<std::string> faulty_texts() {
  return {
      "a: [\n  secret_access_key: S3C\n",
      "a:\n\ttoken: \"S3C\n",
      "a: {token: S3C, password: \"S3C\"\nb: {",
      "a:\n  token: >\n    S3C\n    S3C\n b: [\n",
      "a:\n  token: S3C\n  token: S3C again\n",
      "shared: &key S3C\na: {token: *key\n",
      "a:\n  token: !S3C-S3C\n  password: *S3C\n",
      "a:\n  secret_access_key:S3C\n",
      "a: {token:S3C, b: c}\n",
      "a:\n  region: x\n  secret_access_key:S3C\n",
      "a: b\n---\ntoken: S3C\n",
  };
}

class SecretsTest : public testing::Test {
 protected:
  static std::string value_at(const std::string& text, std::string_view key) {
    engine::Problems problems;
    return engine::parse_yaml(text, problems).value().find(key)->text;
  }

  SecretKeeper keeper{nodes::all(), "key"};
};

TEST_F(SecretsTest, EverySpellingIsHiddenAndComesBackByteForByte) {
  for (const std::vector<std::string>& texts : {sound_texts(), faulty_texts()}) {
    for (const std::string& text : texts) {
      const std::string hidden = keeper.hide(text);
      EXPECT_THAT(hidden, Not(HasSubstr("S3C")));
      EXPECT_EQ(keeper.hide(hidden), hidden);
      EXPECT_EQ(keeper.restore(hidden), text);
    }
  }
}

TEST_F(SecretsTest, EachValueOfASecretMapIsHidden) {
  const std::string text =
      "trigger:\n  kafka:\n    options:\n      ssl.key.pem: |\n        S3C\n"
      "steps:\n  - exec: {env: {DB_PASS: S3C, DB_PASSWORD: S3C}}\n";
  EXPECT_THAT(keeper.hide(text), Not(HasSubstr("S3C")));
  EXPECT_EQ(keeper.restore(keeper.hide(text)), text);
}

TEST_F(SecretsTest, WhatGivesNothingAwayIsLeftAsItIs) {
  const std::string text =
      "connections: {a: {secret_access_key: \"${KEY}\", external_id: ''}}\n"
      "# Ask for a token: it is free.\nqueues:\n  token:\n    fifo: true\n    tags: {env: prod}\n"
      "steps:\n  - set: {token: body.id}\n"
      "  - function: 'return {token: 1} // # token: 2'\n"
      "  - http: {url: \"http://a:80/b@c\", headers: {Authorization: \"Bearer {{ vars.token }}\"}}\n";
  EXPECT_EQ(keeper.hide(text), text);
}

TEST_F(SecretsTest, AStandInIsFilledOnlyWhereASecretBelongs) {
  const std::string stand_in = value_at(keeper.hide("token: a, b}\n"), "token");
  const std::string moved = keeper.restore(fmt::format("{{password: {0}, log: {0}}}", stand_in));
  EXPECT_EQ(value_at(moved, "password"), "a, b}");
  EXPECT_EQ(value_at(moved, "log"), stand_in);
}

TEST_F(SecretsTest, AStandInFromElsewhereIsRefused) {
  const std::string foreign = SecretKeeper(nodes::all(), "another key").hide("a: b\ntoken: S3C\n");
  EXPECT_NE(keeper.hide("a: b\ntoken: S3C\n"), foreign);
  EXPECT_THAT(test::failure_of([&] { keeper.restore(foreign); }).message, HasSubstr("line 2"));
}

TEST_F(SecretsTest, ATrialDoesNotShowThem) {
  keeper.hide("token: 'S3C \"in quotes\"'\n");
  EXPECT_THAT(keeper.blot_out(R"({"a":"S3C \"in quotes\"","b":"\"S3C \\\"in quotes\\\"\""})"), Not(HasSubstr("S3C")));
}

TEST_F(SecretsTest, AVariableIsShownByItsNameEvenIfItHoldsAnother) {
  keeper.note_variable("BASE", "https://hooks.example.com");
  keeper.note_variable("HOOK", "https://hooks.example.com/S3C");
  keeper.note_variable("SHORT", "or");
  EXPECT_EQ(keeper.blot_out("https://hooks.example.com/S3C or https://hooks.example.com/a"), "${HOOK} or ${BASE}/a");
}

TEST_F(SecretsTest, AHalfWrittenFileKeepsThemToo) {
  for (const std::string& text : sound_texts()) {
    // An anchor's value is a secret only once its alias is there.
    if (text.starts_with("shared")) continue;
    for (std::size_t length = 0; length < text.size(); ++length) {
      const std::string start = text.substr(0, length);
      const std::string hidden = keeper.hide(start);
      if (!start.ends_with('\n')) continue;
      EXPECT_THAT(hidden, Not(HasSubstr("S3C")));
      EXPECT_EQ(keeper.restore(hidden), start);
    }
  }
}

}  // namespace
}  // namespace millrace::admin
