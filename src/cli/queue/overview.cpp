#include <iostream>

#include <fmt/core.h>
#include <unistd.h>

#include "base/json_writer.hpp"
#include "base/task_group.hpp"
#include "base/text.hpp"
#include "broker/settings.hpp"
#include "cli/queue/display.hpp"
#include "cli/queue/session.hpp"

namespace millrace::cli {
namespace {

struct QueueFacts {
  Task<> fetch(sqs::Api& api) {
    const std::vector<std::string> all{"All"};
    attributes = co_await api.get_queue_attributes(url, all);
    depth = admin::depth_in(attributes);
    if (const std::string_view policy = broker::value_of(attributes, "RedrivePolicy"); !policy.empty()) {
      redrive = broker::parse_redrive_policy(policy);
    }
  }

  std::string dead_letter_queue() const { return std::string(redrive ? broker::name_in_arn(redrive->target_arn) : ""); }

  /// Leaves the object open.
  void write(JsonWriter& json) const {
    json.begin_object().member("name", queue_name(url)).member("url", url);
    if (error) {
      json.member("error", error->describe());
      return;
    }
    json.member("visible", depth.visible).member("inFlight", depth.in_flight).member("delayed", depth.delayed);
    if (redrive)
      json.member("deadLetterQueue", dead_letter_queue()).member("deadLetterAfter", redrive->max_receive_count);
  }

  std::string url;
  sqs::StringMap attributes;
  broker::Depth depth;
  std::optional<broker::RedrivePolicy> redrive;
  /// Why the rest is unknown.
  std::optional<Error> error;
};

struct ListOptions : QueueOptions {
  void declare(Command& command) {
    command.option("PREFIX", "", prefix, "Only the queues whose names start with this");
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    constexpr int calls_at_once = 32;
    std::vector<QueueFacts> queues;
    for (std::string& url : co_await session.list(prefix)) queues.push_back({std::move(url)});
    std::size_t next = 0;
    std::vector<Task<>> fetchers;
    fetchers.reserve(calls_at_once);
    for (int count = 0; count < calls_at_once; ++count) fetchers.push_back(fetch_from(session.api(), queues, next));
    co_await when_all(session.loop(), std::move(fetchers));

    if (json) {
      print_json(queues);
    } else if (queues.empty()) {
      fmt::print(stderr, "There are no queues{} {}.\n", prefix.empty() ? "" : " that start with " + prefix,
                 session.whereabouts());
    } else {
      print_table(queues);
    }
    co_return success;
  }

  static Task<> fetch_from(sqs::Api& api, std::vector<QueueFacts>& queues, std::size_t& next) {
    while (next < queues.size()) {
      QueueFacts& facts = queues[next++];
      const Result<void> result = co_await attempt(facts.fetch(api));
      // One that is forbidden, or has just gone, does not hide the others.
      if (!result.ok() && result.error().is_outage()) result.value();
      if (!result.ok()) facts.error = result.error();
    }
  }

  static void print_json(const std::vector<QueueFacts>& queues) {
    for (const QueueFacts& facts : queues) {
      JsonWriter line;
      facts.write(line);
      fmt::print("{}\n", line.end_object().take());
    }
  }

  static void print_table(const std::vector<QueueFacts>& queues) {
    Table table({{"QUEUE"}, {"VISIBLE", true}, {"IN FLIGHT", true}, {"DELAYED", true}, {"DEAD LETTERS GO TO"}});
    for (const QueueFacts& facts : queues) {
      const std::string name = printable(queue_name(facts.url));
      if (facts.error) {
        table.add({name, "?", "?", "?"}, {printable(facts.error->describe())});
      } else {
        table.add({name, with_commas(facts.depth.visible), with_commas(facts.depth.in_flight),
                   with_commas(facts.depth.delayed), printable(facts.dead_letter_queue())});
      }
    }
    fmt::print("{}", table.take());
  }

  std::string prefix;
};

struct StatsOptions : QueueOptions {
  void declare(Command& command) {
    declare_queue(command);
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    const admin::QueueAccess access = co_await session.open();
    QueueFacts facts{access.url};
    co_await facts.fetch(session.api());
    const std::optional<Duration> oldest = co_await age_of_oldest(access);
    Result<std::size_t> dead_letters = co_await attempt(count_dead_letters(session.api(), facts));

    if (json) {
      JsonWriter line;
      facts.write(line);
      if (oldest) line.member("oldestSeconds", to_seconds(*oldest));
      if (facts.redrive && dead_letters.ok()) line.member("deadLetters", dead_letters.value());
      line.key("attributes").begin_object();
      for (const auto& [name, value] : facts.attributes) line.member(name, value);
      fmt::print("{}\n", line.end_object().end_object().take());
    } else {
      print_table(facts, oldest, dead_letters.ok() ? messages_counted(dead_letters.value()) : "an unknown number");
    }
    co_return success;
  }

  /// SQS tells it only to CloudWatch.
  static Task<std::optional<Duration>> age_of_oldest(const admin::QueueAccess& access) {
    if (access.inspector == nullptr) co_return std::nullopt;
    const broker::PeekRequest request{.queue_url = access.url, .limit = 1};
    const broker::PeekPage page = co_await access.inspector->peek(request);
    if (page.messages.empty()) co_return std::nullopt;
    const WallTime now = access.loop.wall_time();
    co_return now - page.messages.front().message.system.sent_at.value_or(now);
  }

  static Task<std::size_t> count_dead_letters(sqs::Api& api, const QueueFacts& source) {
    if (!source.redrive) co_return 0;
    // It is in the same account and region.
    QueueFacts target{source.url.substr(0, source.url.rfind('/') + 1) + source.dead_letter_queue()};
    co_await target.fetch(api);
    co_return target.depth.total();
  }

  static void print_table(const QueueFacts& facts, std::optional<Duration> oldest, std::string_view dead_letters) {
    const auto row = [](std::string_view label, std::string_view text) {
      fmt::print("{:<20}{}\n", label, printable(text));
    };
    const auto duration_row = [&](std::string_view label, std::string_view attribute) {
      const std::optional<int> seconds = parse_number<int>(broker::value_of(facts.attributes, attribute));
      if (seconds) row(label, format_duration(Seconds(*seconds)));
    };
    row("Queue", queue_name(facts.url));
    row("URL", facts.url);
    row("ARN", broker::value_of(facts.attributes, "QueueArn"));
    row("Visible", with_commas(facts.depth.visible));
    row("In flight", with_commas(facts.depth.in_flight));
    row("Delayed", with_commas(facts.depth.delayed));
    if (oldest) row("Oldest message", rough_duration(*oldest));
    duration_row("Visibility timeout", "VisibilityTimeout");
    duration_row("Retention", "MessageRetentionPeriod");
    duration_row("Delay", "DelaySeconds");
    if (!facts.redrive) return;
    row("Dead-letter queue", fmt::format("{}, after receive {}; it holds {}", facts.dead_letter_queue(),
                                         facts.redrive->max_receive_count, dead_letters));
  }
};

struct PurgeOptions : QueueOptions {
  void declare(Command& command) {
    declare_queue(command);
    command.flag("--yes,-y", yes, "Do not ask");
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    QueueFacts facts;
    facts.url = co_await session.url_of(queue);
    co_await facts.fetch(session.api());
    const std::string name = queue_name(facts.url);
    const std::string what =
        fmt::format("{} in {} {}", messages_counted(facts.depth.total()), name, session.whereabouts());
    if (!yes && !agrees_to_delete(what)) {
      fmt::print(stderr, "Nothing was deleted.\n");
      co_return work_failed;
    }
    co_await session.api().purge_queue(facts.url);
    if (json) {
      fmt::print(
          "{}\n",
          JsonWriter().begin_object().member("queue", name).member("purged", facts.depth.total()).end_object().take());
    } else {
      fmt::print(stderr, "Deleted {}.\n", what);
    }
    co_return success;
  }

  static bool agrees_to_delete(std::string_view what) {
    fmt::print(stderr, "Delete {}? This cannot be undone. [y/N] ", what);
    std::string answer;
    if (!std::getline(std::cin, answer) && isatty(STDIN_FILENO) != 1) {
      fmt::print(stderr, "\n");
      throw Error(ErrorType::configuration, "there is nobody to answer", "In a script, pass --yes.");
    }
    answer = to_lower(trim(answer));
    return answer == "y" || answer == "yes";
  }

  bool yes = false;
};

}  // namespace

void add_overview_commands(Command& parent) {
  add_queue_command<ListOptions>(parent, "list", "List the queues and their depths");
  add_queue_command<StatsOptions>(parent, "stats", "Show one queue's depth, age and settings");
}

void add_purge_command(Command& parent) {
  add_queue_command<PurgeOptions>(parent, "purge", "Delete all of a queue's messages, after asking");
}

}  // namespace millrace::cli
