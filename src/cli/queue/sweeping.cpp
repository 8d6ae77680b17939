#include <fmt/core.h>

#include "admin/triage/redrive.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "cli/queue/interruption.hpp"
#include "cli/queue/message_forms.hpp"
#include "cli/queue/output.hpp"
#include "cli/queue/session.hpp"
#include "script/syntax.hpp"

namespace millrace::cli {
namespace {

using admin::Found;

void require_syntax(std::string_view what, const std::optional<script::SyntaxProblem>& problem, const char* fix) {
  if (problem) throw Error(ErrorType::configuration, fmt::format("{}: {}", what, problem->message), fix);
}

/// What `peek`, `dump` and `redrive` share.
struct SweepingOptions : QueueOptions {
  void declare_choice(Command& command, const std::string& most_help) {
    command.option("--where", "EXPR", conditions, "Only those for which this is true, such as 'body.total > 100'");
    command.option("--search", "TEXT", search, "Only those whose id, body or attributes hold this text");
    command.option("--id", "ID", ids, "Only the message with this id");
    command.option("--max", "N", most, most_help);
  }

  admin::SweepOptions sweep_options() const {
    require_range("--max", most, 0);
    std::string where;
    for (const std::string& condition : conditions) {
      constexpr const char* fix = R"(Write JavaScript, such as 'body.kind === "order"'.)";
      // As from a shell's unset variable. It must not stand for every message.
      if (trim(condition).empty()) throw Error(ErrorType::configuration, "--where is empty", fix);
      require_syntax("--where", script::check_expression(condition), fix);
      where = where.empty() ? condition : fmt::format("({}\n) && ({}\n)", where, condition);
    }
    return {.selection = {.ids = {ids.begin(), ids.end()}, .search = search, .where = where},
            .most_chosen = most > 0 ? most : admin::SweepOptions::no_limit};
  }

  std::vector<std::string> conditions;
  std::string search;
  std::vector<std::string> ids;
  int most = 0;
};

/// Runs a sweep with a progress bar and a clean stop, and says what became of it.
class Supervisor {
 public:
  /// `prints` if messages go to standard output.
  Supervisor(Session& session, admin::Sweep& sweep, bool json, bool prints)
      : session_(session),
        sweep_(sweep),
        tally_(sweep.tally()),
        json_(json),
        prints_(prints),
        interruption_(session.loop(), [&sweep] { sweep.stop(); }) {}

  /// For a sweep that leaves messages in the queue.
  void warn_of_receives() const {
    if (sweep_.queue().inspector != nullptr) return;
    fmt::print(stderr,
               "SQS shows a message only by delivering it. Those that are looked at are hidden meanwhile and handed "
               "back, and their receive counts rise, which a redrive policy counts towards dead-lettering.\n");
  }

  /// `verb` and `rest` make a sentence: `Moved` 3 of 5 messages in QUEUE `to orders`.
  Task<ExitStatus> run(Task<> work, std::string verb, std::string rest) {
    Result<void> result;
    {
      const ProgressBar bar(
          session_.loop(), [this] { return ProgressBar::State{dealt_with(), dealt_with(), tally_.total}; }, prints_);
      result = co_await attempt(std::move(work));
    }
    const bool complete = result.ok() && !interruption_.happened() && tally_.failed == 0 && tally_.unreached == 0;
    if (json_ && !prints_) print_json(complete);
    if (!json_ && (result.ok() || tally_.done > 0)) {
      fmt::print(stderr, "{} {} of {} in {} {}{}.\n", verb, with_commas(tally_.done),
                 messages_counted(std::max(tally_.total, tally_.scanned)), queue_name(sweep_.queue().url),
                 session_.whereabouts(), rest);
    }
    print_what_was_left();
    result.value();
    co_return complete ? success : work_failed;
  }

 private:
  std::size_t dealt_with() const { return tally_.scanned - tally_.pending; }

  void print_json(bool complete) const {
    JsonWriter json;
    json.begin_object().member("queue", queue_name(sweep_.queue().url)).member("scanned", tally_.scanned);
    json.member("done", tally_.done).member("failed", tally_.failed).member("passedOver", tally_.passed_over);
    json.member("unreached", tally_.unreached).member("complete", complete);
    fmt::print("{}\n", json.end_object().take());
  }

  void print_what_was_left() const {
    if (tally_.passed_over > 0) {
      fmt::print(stderr, "Passed over {}, in flight or sent since the start.\n", messages_counted(tally_.passed_over));
    }
    if (tally_.unreached > 0) {
      fmt::print(stderr,
                 "About {} could not be reached: SQS delivers nothing behind a FIFO group's hidden messages, and at "
                 "most {} are kept hidden.\n",
                 messages_counted(tally_.unreached), with_commas(admin::Scan::most_held));
    }
    if (std::optional<Error> failure = tally_.first_failure) {
      if (failure->message.contains("ReferenceError")) {
        failure->solution =
            R"(Fields are `body.NAME`, and text needs quotes that the shell leaves: --set 'country="DE"'.)";
      }
      fmt::print(stderr, "{} failed, and stayed in the queue. The first: {}\n", messages_counted(tally_.failed),
                 printable(failure->describe()));
    }
    if (interruption_.happened()) fmt::print(stderr, "Interrupted. Nothing is lost: the rest is still in the queue.\n");
  }

  Session& session_;
  admin::Sweep& sweep_;
  const admin::Tally& tally_;
  bool json_;
  bool prints_;
  Interruption interruption_;
};

/// Writes messages to standard output.
class Printer {
 public:
  Printer(Loop& loop, bool json)
      : loop_(loop), output_(loop), listing_(json ? Listing::Form::json : Listing::Form::table_with_short_bodies) {}

  Task<> print(std::span<Found> messages) { co_await output_.write(listing_.show(messages, loop_.wall_time())); }

 private:
  Loop& loop_;
  Output output_;
  Listing listing_;
};

struct PeekOptions : SweepingOptions {
  void declare(Command& command) {
    most = 10;
    declare_queue(command);
    declare_choice(command, "The most messages to show, or 0 for all");
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    const admin::SweepOptions chosen = sweep_options();
    admin::Sweep sweep(co_await session.open(), session.scripts(), chosen);
    Printer printer(session.loop(), json);
    const admin::Sweep::Action show = [&](std::span<Found> messages) {
      sweep.count_done(messages.size());
      return printer.print(messages);
    };
    Supervisor supervisor(session, sweep, json, true);
    supervisor.warn_of_receives();
    co_return co_await supervisor.run(sweep.run(show), "Showed", "");
  }
};

struct DumpOptions : SweepingOptions {
  void declare(Command& command) {
    declare_queue(command);
    command.option("FILE", "", path, "Where to write, or - for standard output");
    command.flag("--delete", remove, "Delete each message once it is synced to the file");
    command.flag("--append", append, "Add to a file that exists");
    declare_choice(command, "The most messages to write");
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    admin::SweepOptions chosen = sweep_options();
    chosen.taking = remove;
    if (path.ends_with(".gz")) {
      throw Error(ErrorType::configuration, "a dump is not compressed, so its name should not end in .gz",
                  "Name a .jsonl file and gzip it afterwards; `load` reads both.");
    }
    admin::Sweep sweep(co_await session.open(), session.scripts(), chosen);
    const bool prints = path == "-";
    Output output = prints ? Output(session.loop()) : Output(session.loop(), path, append);
    if (remove && !output.is_file()) {
      throw Error(ErrorType::configuration,
                  "--delete needs a file, since nothing tells when a pipe's messages are safe",
                  "Name a FILE, or leave out --delete.");
    }
    const admin::Sweep::Action action = [&](std::span<Found> messages) { return write(sweep, output, messages); };
    Supervisor supervisor(session, sweep, json, prints);
    if (!remove || !chosen.selection.takes_all()) supervisor.warn_of_receives();
    const std::string where_to = " to " + (prints ? "standard output" : path);
    const std::string rest = remove ? where_to : where_to + ", and deleted none";
    const char* verb = remove ? "Moved" : "Copied";
    co_return co_await supervisor.run(sweep.run(action), verb, rest);
  }

  Task<> write(admin::Sweep& sweep, Output& output, std::span<const Found> messages) const {
    co_await output.write(dump_lines(messages), true);
    if (remove) co_await sweep.remove(messages);
    sweep.count_done(messages.size());
  }

  std::string path = "-";
  bool remove = false;
  bool append = false;
};

struct RedriveOptions : SweepingOptions {
  void declare(Command& command) {
    declare_queue(command);
    command.option("--to", "QUEUE", destination, "Where to send them, if not back to where each came from");
    command.option("--set", "PATH=EXPR", assignments, R"(Repair a field of the body, such as 'country="DE"')");
    command.option("--rate", "N", rate, "The most messages a second");
    command.flag("--dry-run", dry_run, "Show the messages as they would be sent, and move none");
    declare_choice(command, "The most messages to move");
    declare_common(command);
  }

  Task<ExitStatus> run(Session& session) const {
    const admin::SweepOptions chosen = with_repairs(sweep_options());
    admin::Sweep sweep(co_await session.open(), session.scripts(), chosen);
    Printer printer(session.loop(), json);
    admin::RedriveOptions options;
    if (!destination.empty()) options.destination_url = co_await session.url_of(destination);
    if (dry_run) options.dry_run = [&printer](std::span<Found> messages) { return printer.print(messages); };
    Supervisor supervisor(session, sweep, json, dry_run);
    if (dry_run || !chosen.selection.takes_all()) supervisor.warn_of_receives();
    const std::string rest = destination.empty() ? " back to where they came from" : " to " + destination;
    const char* verb = dry_run ? "Would move" : "Moved";
    Task<> moving = admin::redrive(sweep, options);
    co_return co_await supervisor.run(std::move(moving), verb, rest);
  }

  admin::SweepOptions with_repairs(admin::SweepOptions options) const {
    require_range("--rate", rate, 0);
    options.rate = dry_run ? 0 : rate;
    options.taking = true;
    constexpr const char* fix = R"(Write PATH=EXPR, where text has quotes of its own: --set 'customer.country="DE"'.)";
    for (const std::string_view assignment : assignments) {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string_view::npos) throw Error(ErrorType::configuration, "a --set has no `=`", fix);
      std::string_view path = trim(assignment.substr(0, equals));
      if (path.starts_with("attributes.")) {
        throw Error(ErrorType::configuration, "--set changes only the body",
                    "For a field of the body with that name, write body.attributes.NAME.");
      }
      // Beside --where's `body.total`, it is what people mean.
      if (path.starts_with("body.")) path.remove_prefix(path.find('.') + 1);
      const std::string_view expression = assignment.substr(equals + 1);
      require_syntax("the path of a --set", script::check_path(path), fix);
      require_syntax(fmt::format("--set {}", path), script::check_expression(expression), fix);
      options.selection.set.expressions_by_path.emplace_back(path, expression);
    }
    return options;
  }

  std::string destination;
  std::vector<std::string> assignments;
  int rate = 0;
  bool dry_run = false;
};

}  // namespace

void add_sweeping_commands(Command& parent) {
  add_queue_command<PeekOptions>(parent, "peek", "Show messages, and leave them in the queue");
  add_queue_command<DumpOptions>(parent, "dump", "Write messages to a file that `load` can send again");
  add_queue_command<RedriveOptions>(parent, "redrive", "Send dead letters back, all or some, repaired if need be");
}

}  // namespace millrace::cli
