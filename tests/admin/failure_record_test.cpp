#include "admin/watch/failure_record.hpp"

#include <fstream>

#include <gtest/gtest.h>

#include "net/io_loop.hpp"
#include "support/temp_folder.hpp"

namespace millrace::admin {
namespace {

class FailureRecordTest : public testing::Test {
 protected:
  static void fail(FailureRecord& record, const std::string& id, const std::string& reason = "no") {
    record.add("orders", id, {Error(ErrorType::failed, reason), "judge"});
  }

  /// As one process would, from its start to its end.
  void fail_in_one_life(const std::string& id) {
    FailureRecord record(loop, folder.path());
    fail(record, id);
  }

  net::IoLoop loop;
  test::TempFolder folder;
};

TEST_F(FailureRecordTest, KeepsTheLastFailureOfTheLatestMessages) {
  FailureRecord record(loop, std::nullopt);
  for (std::size_t id = 0; id < FailureRecord::most_messages; ++id) fail(record, std::to_string(id));
  fail(record, "0", "again");
  fail(record, "new");
  EXPECT_EQ(record.recent().size(), FailureRecord::most_messages);
  EXPECT_EQ(record.recent().front().message_id, "new");
  EXPECT_EQ(record.find("0")->message, "again");
  EXPECT_EQ(record.find("1"), nullptr);
  EXPECT_EQ(record.counts().at({"orders", "judge", "Failed"}), FailureRecord::most_messages + 2);
}

TEST_F(FailureRecordTest, CutsALongReasonBetweenCharacters) {
  FailureRecord record(loop, std::nullopt);
  fail(record, "a", std::string(FailureRecord::most_text_bytes - 1, 'x') + "é and more");
  EXPECT_TRUE(record.find("a")->message.ends_with("x…"));
}

TEST_F(FailureRecordTest, OutlastsARestartAndALineThatACrashCutShort) {
  fail_in_one_life("before");
  std::ofstream(folder.path() / "failures.jsonl", std::ios::app) << R"({"time":17,"pipeline":"ord)";
  fail_in_one_life("after");
  const FailureRecord record(loop, folder.path());
  ASSERT_EQ(record.recent().size(), 2);
  EXPECT_EQ(record.recent().front().message_id, "after");
  EXPECT_EQ(record.find("before")->step, "judge");
}

TEST_F(FailureRecordTest, AFullFileMakesWayAndIsStillRead) {
  fail_in_one_life("before");
  std::filesystem::resize_file(folder.path() / "failures.jsonl", FailureRecord::most_file_bytes + 1);
  fail_in_one_life("after");
  EXPECT_LT(std::filesystem::file_size(folder.path() / "failures.jsonl"), 1000);
  EXPECT_EQ(FailureRecord(loop, folder.path()).recent().size(), 2);
}

TEST_F(FailureRecordTest, MakesNoDataFolder) {
  {
    FailureRecord record(loop, folder.path() / "data");
    fail(record, "a");
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace millrace::admin
