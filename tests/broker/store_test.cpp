#include <fstream>

#include "base/file.hpp"
#include "disk_client.hpp"

namespace millrace::broker {
namespace {

namespace fs = std::filesystem;

class Store : public DiskClient {
 protected:
  /// Leaves something of every kind that is stored. fixtures/format-1.db is what this left.
  void write_a_bit_of_everything() {
    create("dead");
    create("q", {{"RedrivePolicy", redrive_to("dead", 1)}, {"DelaySeconds", "0"}});
    run(broker->tag_queue("q", {{"team", "orders"}}));
    send("q", "poison");
    receive("q", 1, 0);
    run(broker->send("q", std::vector<sqs::OutgoingMessage>{
                              {.body = "held", .attributes = {{"b", {"Binary", std::string("\0\xFF", 2)}}}},
                              {.body = "deleted"},
                              {.body = "delayed", .delay_seconds = 20},
                              {.body = "waiting", .group_id = "tenant"}}));
    const Messages held = receive("q", 2);
    remove("q", held.at(1));
    run(broker->tag_queue("q", {{"handle", held.at(0).receipt_handle}}));

    create("f.fifo");
    send("f.fifo", "purged", "g");
    run(broker->purge_queue("f.fifo"));
    for (const char* body : {"first", "second"}) send("f.fifo", body, "g");
    receive("f.fifo", 1);
    create("gone");
    send("gone", "a");
    run(broker->delete_queue("gone"));

    create("idle");
    run(broker->set_queue_attributes("f.fifo", {{"VisibilityTimeout", "77"}}));
    run(broker->set_queue_attributes("idle", {{"RedrivePolicy", redrive_to("idle", 5)}}));
    send("idle", "stray");
    run(broker->start_message_move_task({arn("idle")}));
    while (latest_task("idle").status == "RUNNING") {
    }
  }

  void expect_a_bit_of_everything() {
    EXPECT_EQ(broker->summaries().size(), 4U);
    EXPECT_EQ(depth("q"), (Depth{1, 1, 1}));
    EXPECT_EQ(receive("q").at(0).system.group_id, "tenant");
    const sqs::StringMap tags = run(broker->list_queue_tags("q"));
    EXPECT_EQ(tags.at("team"), "orders");
    EXPECT_EQ(broker->peek({"q"}).messages.at(0).message.attributes.at("b").value, std::string("\0\xFF", 2));
    run(broker->delete_message("q", tags.at("handle")));
    EXPECT_EQ(depth("q"), (Depth{0, 1, 1}));

    const sqs::ReceivedMessage dead = receive("dead").at(0);
    EXPECT_EQ(dead.body, "poison");
    EXPECT_EQ(dead.system.receive_count, 2);
    EXPECT_EQ(dead.system.dead_letter_source_arn, arn("q"));
    EXPECT_EQ(latest_task("idle").failure_reason, "CouldNotDetermineMessageSource");

    EXPECT_EQ(attributes_of("f.fifo").at("VisibilityTimeout"), "77");
    const std::string repeated = send("f.fifo", "second", "g").sequence_number;
    EXPECT_GT(send("f.fifo", "purged", "g").sequence_number, repeated);
    EXPECT_TRUE(receive("f.fifo").empty());
    loop.calendar += 30s;
    EXPECT_EQ(drain("f.fifo"), (Texts{"first", "second", "purged"}));
  }

  void send_megabytes(int count) {
    for (int i = 0; i < count; ++i) send("q", std::string(1U << 20U, static_cast<char>('A' + i)));
  }

  sqs::StringMap files() const {
    sqs::StringMap contents;
    for (const fs::directory_entry& file : fs::directory_iterator(data)) contents[file.path()] = read_file(file);
    return contents;
  }

  void overwrite(std::size_t offset, std::string_view bytes) const {
    std::fstream(store, std::ios::in | std::ios::out | std::ios::binary).seekp(static_cast<std::streamoff>(offset))
        << bytes;
  }

  void expect_refused_untouched(const std::string& cause) {
    const sqs::StringMap before = files();
    const Error error = test::failure_of([&] { Broker other(loop, {.data_folder = data}); });
    EXPECT_THAT(error.message, testing::HasSubstr(cause));
    EXPECT_TRUE(files() == before);
  }
};

TEST_F(Store, AReceiveCancelledWhileItWaitsForTheDiskHidesNothing) {
  open();
  create("f.fifo");
  for (const char* body : {"first", "second"}) send("f.fifo", body, "g");
  {
    const sqs::ReceiveRequest request{.queue_url = "f.fifo", .max_messages = 10};
    Task<Messages> receiving = broker->receive(request);
    receiving.start();
    ASSERT_EQ(depth("f.fifo"), (Depth{0, 2, 0}));
  }
  EXPECT_EQ(drain("f.fifo"), (Texts{"first", "second"}));
}

TEST_F(Store, AnAttemptIdKeepsNothingHiddenOnAStandardQueue) {
  open();
  create("q");
  send("q", "a");
  const sqs::ReceiveRequest request{.queue_url = "q", .attempt_id = "try"};
  {
    Task<Messages> receiving = broker->receive(request);
    receiving.start();
    ASSERT_EQ(depth("q"), (Depth{0, 1, 0}));
  }
  EXPECT_EQ(drain("q"), Texts{"a"});
}

TEST_F(Store, KeepsEverythingOverARestart) {
  open();
  write_a_bit_of_everything();
  open();
  if (const char* copy = std::getenv("MILLRACE_WRITE_FIXTURE")) fs::copy_file(store, copy);
  expect_a_bit_of_everything();
}

TEST_F(Store, ReadsFormat1) {
  fs::create_directory(data);
  fs::copy_file(MILLRACE_SOURCE_DIR "/tests/broker/fixtures/format-1.db", store);
  open();
  expect_a_bit_of_everything();
}

TEST_F(Store, DeliversNothingBeforeItIsStored) {
  open();
  create("q");
  const sqs::OutgoingMessage message{"a"};
  Task<sqs::SendReceipt> sending = broker->send_message("q", message);
  sending.start();
  EXPECT_TRUE(broker->peek({"q"}).messages.empty());
  EXPECT_TRUE(receive("q").empty());
  EXPECT_FALSE(sending.done());
  EXPECT_EQ(bodies(receive("q", 1, {}, 20)), Texts{"a"});
}

TEST_F(Store, AnOldHandleNeverNamesANewMessage) {
  open();
  create("q");
  send("q", "old");
  const sqs::ReceivedMessage old = receive("q").at(0);
  remove("q", old);
  open();
  send("q", "new");
  remove("q", old);
  EXPECT_EQ(drain("q"), Texts{"new"});
}

TEST_F(Store, GoesOnWithAMoveTask) {
  open();
  create("dead");
  create("q", {{"RedrivePolicy", redrive_to("dead", 1)}});
  for (const char* body : {"a", "b", "c"}) send("dead", body);
  run(broker->start_message_move_task({arn("dead"), arn("q"), 5}));
  open();
  Texts moved;
  while (moved.size() < 3) moved.push_back(receive("q", 1, {}, 20).at(0).body);
  EXPECT_EQ(moved, (Texts{"a", "b", "c"}));
  EXPECT_EQ(latest_task("dead").status, "COMPLETED");
}

TEST_F(Store, ServesMoreThanItCachesAndReusesTheRoom) {
  open();
  create("q");
  send_megabytes(30);
  const Texts all = drain("q");
  ASSERT_EQ(all.size(), 30U);
  for (int i = 0; i < 30; ++i) EXPECT_TRUE(all[i] == std::string(1U << 20U, static_cast<char>('A' + i))) << i;
  send_megabytes(30);
  run(broker->purge_queue("q"));
  send_megabytes(30);
  EXPECT_LT(fs::file_size(store), 35U << 20U);
  run(broker->purge_queue("q"));
  broker.reset();
  EXPECT_LT(fs::file_size(store), 1U << 20U);
}

TEST_F(Store, IsPrivateAndForOneProcess) {
  open();
  create("q");
  EXPECT_EQ(fs::status(data).permissions(), fs::perms::owner_all);
  for (const fs::directory_entry& file : fs::directory_iterator(data)) {
    EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
  expect_refused_untouched("in use by another process");
  send("q", "a");
}

TEST_F(Store, RefusesALogThatIsDamagedOrGoneAfterACrash) {
  open();
  create("q");
  send("q", "only in the log");
  const fs::path crashed = folder.path() / "crashed";
  fs::copy(data, crashed);
  broker.reset();
  fs::remove_all(data);
  fs::rename(crashed, data);
  std::ofstream(data / "millrace.db-address") << "http://127.0.0.1:9324";

  const fs::path log = data / "millrace.db-wal";
  const std::string sound = read_file(log);
  for (std::size_t offset = 0; offset < 32; ++offset) {
    SCOPED_TRACE(offset);
    std::string damaged = sound;
    damaged[offset] ^= 1;
    std::ofstream(log, std::ios::binary) << damaged;
    expect_refused_untouched("its log does not start as a log does");
  }
  fs::remove(log);
  expect_refused_untouched("its log is missing");

  std::ofstream(log, std::ios::binary) << sound;
  open();
  EXPECT_EQ(drain("q"), Texts{"only in the log"});
}

TEST_F(Store, RefusesDamageAndNewerFormatsUntouched) {
  open();
  create("q");
  send("q", "a body to be damaged");
  broker.reset();
  const std::string sound = read_file(store);
  const auto damage = [&](std::size_t offset, std::string_view bytes, const std::string& cause) {
    SCOPED_TRACE(offset);
    overwrite(offset, bytes);
    expect_refused_untouched(cause);
    overwrite(0, sound);
  };
  damage(63, "\x02", "format 2, which is newer");
  damage(sound.find("a body"), "A", "damaged");
  for (std::size_t page = 0; page < sound.size(); page += 8192) damage(page, std::string(200, 'x'), "damaged");
  for (const std::size_t size : {sound.size() - 8192, std::size_t{0}}) {
    fs::resize_file(store, size);
    expect_refused_untouched("damaged");
  }
  overwrite(0, sound);
  open();
  EXPECT_EQ(drain("q"), Texts{"a body to be damaged"});
}

}  // namespace
}  // namespace millrace::broker
