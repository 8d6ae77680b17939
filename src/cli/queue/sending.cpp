#include <filesystem>

#include <fmt/core.h>

#include "admin/triage/outbox.hpp"
#include "admin/triage/pace.hpp"
#include "admin/triage/selector.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "cli/queue/input.hpp"
#include "cli/queue/interruption.hpp"
#include "cli/queue/message_forms.hpp"
#include "cli/queue/session.hpp"
#include "script/template.hpp"
#include "sqs/validation.hpp"

namespace millrace::cli {
namespace {

/// What `send` and `load` share.
struct SendingOptions : QueueOptions {
  void declare_sending(Command& command) {
    const std::span<const std::string_view> names = codec::encoding_names();
    command.choice("--encoding", encoding, {names.begin(), names.end()}, "How the input is cut into messages");
    command.option("--delimiter", "CHAR", delimiter, "For csv: what stands between cells");
    command.option("--skip-rows", "N", skip_rows, "For csv: rows above the header");
    command.option("--columns", "A,B", columns, "For csv with no header: the names of its columns");
    command.option("--attribute", "NAME=VALUE", attributes, "A message attribute for each message");
    command.option("--group-id", "TEMPLATE", group_id, "The message group, such as '{{ body.customer }}'");
    command.option("--dedup-id", "TEMPLATE", dedup_id, "For a FIFO queue: the dedup id");
    command.option("--delay", delay, "How long each message stays hidden at first, in place of the queue's delay");
    command.option("--rate", "N", rate, "The most messages a second");
    command.option("--skip", "N", skip, "Leave out the first N records, to go on after an interruption");
    command.flag("--create", create, "Make the queue if it is missing");
    declare_common(command);
  }

  codec::Format format() const {
    const std::span<const std::string_view> names = codec::encoding_names();
    codec::Format made{.encoding = static_cast<codec::Encoding>(std::ranges::find(names, encoding) - names.begin()),
                       .skip_rows = skip_rows};
    if (!delimiter.empty()) made.delimiter = delimiter == "\\t" ? "\t" : delimiter;
    if (!columns.empty()) {
      for (const std::string_view column : split(columns, ',')) made.columns.emplace_back(trim(column));
    }
    const bool has_csv_options = made.delimiter || skip_rows != 0 || !columns.empty();
    if (has_csv_options && made.encoding == codec::Encoding::automatic) made.encoding = codec::Encoding::csv;
    if (has_csv_options && made.encoding != codec::Encoding::csv) {
      throw Error(ErrorType::configuration, "--delimiter, --skip-rows and --columns are for csv", "Leave them out.");
    }
    codec::validate(made);
    return made;
  }

  /// What every message starts as.
  sqs::OutgoingMessage pattern() const {
    sqs::OutgoingMessage message;
    if (delay != 0s) message.delay_seconds = whole_seconds("--delay", delay, sqs::max_delay);
    for (const std::string& attribute : attributes) {
      const std::size_t equals = attribute.find('=');
      if (equals == std::string::npos) {
        throw Error(ErrorType::configuration, "an --attribute has no `=`", "Write it as NAME=VALUE.");
      }
      message.attributes[attribute.substr(0, equals)] = {"String", attribute.substr(equals + 1)};
    }
    return message;
  }

  std::string encoding = "auto";
  std::string delimiter;
  int skip_rows = 0;
  std::string columns;
  std::vector<std::string> attributes;
  std::string group_id;
  std::string dedup_id;
  Duration delay{};
  int rate = 0;
  int skip = 0;
};

/// `--group-id` or `--dedup-id`.
class IdTemplate {
 public:
  IdTemplate(std::string_view option, const std::string& text) : option_(option) {
    if (text.empty()) return;
    try {
      template_ = script::Template::parse(text);
    } catch (const Error& error) {
      throw Error(ErrorType::configuration, fmt::format("{}: {}", option, error.message), error.solution);
    }
    if (!template_->expressions().empty())
      program_.emplace(std::vector<script::Operation>{{script::Evaluate{template_->expressions()}}});
  }

  /// Leaves `id` alone if the option was not given.
  Task<> fill(script::Runner& scripts, const std::string& body, std::optional<std::string>& id) const {
    if (!template_) co_return;
    script::Outcome outcome;
    if (program_) {
      const script::Scope scope{.body = admin::body_for_scripts(body)};
      outcome = co_await scripts.run(*program_, scope);
    }
    if (outcome.failure) throw Error(*outcome.failure);
    const std::optional<Value> value = template_->render(outcome.values);
    if (!value || value->kind() == Value::Kind::null) {
      throw Error(ErrorType::script, fmt::format("{} gives no value for it", option_), "Give a fallback with `??`.");
    }
    id = value->bytes();
  }

 private:
  std::string_view option_;
  std::optional<script::Template> template_;
  std::optional<script::Program> program_;
};

/// Sends records in order, and keeps count of how far all have been confirmed.
class Sender {
 public:
  /// With `takes_dumps`, an input that starts as a dump does is read as one.
  Sender(Session& session, const SendingOptions& options, bool takes_dumps)
      : session_(session),
        options_(options),
        takes_dumps_(takes_dumps),
        pattern_(options.pattern()),
        group_id_("--group-id", options.group_id),
        dedup_id_("--dedup-id", options.dedup_id),
        pace_(session.loop(), options.rate),
        interruption_(session.loop()) {
    require_range("--rate", options.rate, 0);
    require_range("--skip", options.skip, 0);
  }

  Task<ExitStatus> send_records(std::vector<Value> records) {
    co_await open_queue();
    co_return conclude(co_await attempt(send_all(records)));
  }

  Task<ExitStatus> send_files(std::vector<std::string> paths) {
    if (paths.empty()) paths.emplace_back();
    // All are opened first, so that a mistyped name sends nothing.
    for (const std::string& path : paths) inputs_.emplace_back(path, options_.format());
    co_await open_queue();
    co_return conclude(co_await attempt(send_inputs()));
  }

 private:
  Task<> open_queue() {
    outbox_.emplace(co_await session_.open());
    queue_ = &outbox_->queue();
    // A dump's own dedup ids may still be in the window, and its bodies may repeat: either would lose messages.
    needs_dedup_ids_ = queue_->is_fifo();
    if (needs_dedup_ids_ && !takes_dumps_) {
      const delivery::QueueTraits traits = co_await queue_->traits();
      needs_dedup_ids_ = !traits.content_dedup.value_or(false);
    }
  }

  Task<> send_inputs() {
    const ProgressBar bar(session_.loop(), [this] { return progress(); }, inputs_.front().is_terminal());
    for (Input& input : inputs_) {
      if (input.is_terminal()) fmt::print(stderr, "Type a message on each line, and Ctrl-D to end.\n");
      input_ = &input;
      number_in_input_ = 0;
      while (!input.done() && !interruption_.happened()) {
        const std::vector<Value> records = read(input);
        read_ += records.size();
        co_await send_all(records);
        co_await Sleep(session_.loop(), 0s);
      }
    }
  }

  static std::vector<Value> read(Input& input) {
    try {
      return input.read();
    } catch (Error& error) {
      if (error.type == ErrorType::configuration) throw;
      error.message = fmt::format("{}, read as {}: {}", input.name(), codec::name_of(input.encoding()), error.message);
      error.solution = spelled_as_options(error.solution);
      throw;
    }
  }

  /// The codecs' advice names a pipeline file's keys.
  static std::string spelled_as_options(std::string advice) {
    for (const auto& [key, option] : {std::pair<std::string_view, std::string_view>{"`encoding: ", "`--encoding "},
                                      {"`encoding`", "--encoding"},
                                      {"`skip_rows: ", "`--skip-rows "},
                                      {"`skip_rows`", "--skip-rows"},
                                      {"`delimiter`", "--delimiter"},
                                      {"`columns`", "--columns"}}) {
      if (const std::size_t at = advice.find(key); at != std::string::npos) advice.replace(at, key.size(), option);
    }
    return advice;
  }

  Task<> send_all(std::span<const Value> records) {
    if (number_in_input_ == 0 && !records.empty()) is_dump_ = takes_dumps_ && is_dump_record(records.front());
    for (; !records.empty() && confirmed_ < static_cast<std::size_t>(options_.skip); records = records.subspan(1)) {
      ++confirmed_;
      ++number_in_input_;
    }
    while (!records.empty() && !interruption_.happened()) {
      const std::size_t count = std::min(records.size(), pace_.slice());
      co_await pace_.admit(count);
      co_await send_slice(records.first(count));
      records = records.subspan(count);
    }
  }

  Task<> send_slice(std::span<const Value> records) {
    std::vector<sqs::OutgoingMessage> messages(records.size(), pattern_);
    std::vector<Task<>> preparations;
    preparations.reserve(records.size());
    for (std::size_t index = 0; index < records.size(); ++index) {
      preparations.push_back(prepare(records[index], ++number_in_input_, messages[index]));
    }
    co_await when_all(session_.loop(), std::move(preparations));

    admin::Outbox::Receipts receipts = co_await outbox_->send(std::move(messages));
    Result<void> obstacle;
    for (Result<sqs::SendReceipt>& result : receipts) {
      if (result.ok()) {
        ++sent_;
        last_id_ = std::move(result.value().message_id);
      } else if (obstacle.ok()) {
        obstacle = result.error();
      }
      if (obstacle.ok()) ++confirmed_;
    }
    obstacle.value();
  }

  Task<> prepare(const Value& record, std::size_t number, sqs::OutgoingMessage& message) {
    try {
      if (is_dump_) {
        message = from_dump_record(record);
        message.delay_seconds = pattern_.delay_seconds;
        for (const auto& [name, attribute] : pattern_.attributes) message.attributes[name] = attribute;
      } else {
        message.body = record.bytes();
      }
      if (needs_dedup_ids_) message.dedup_id = format_uuid(session_.loop().random().uuid());
      co_await group_id_.fill(session_.scripts(), message.body, message.group_id);
      co_await dedup_id_.fill(session_.scripts(), message.body, message.dedup_id);
      if (queue_->is_fifo() && !message.group_id) {
        throw Error(ErrorType::invalid_request, "a FIFO queue needs a group id", "Give one with --group-id.");
      }
      if (std::optional<Error> fault = sqs::check_message(message, {.fifo = queue_->is_fifo()})) throw Error(*fault);
    } catch (Error& error) {
      if (input_ != nullptr) error.message = fmt::format("record {} of {}: {}", number, input_->name(), error.message);
      throw;
    }
  }

  ProgressBar::State progress() const {
    ProgressBar::State state{.messages = sent_};
    for (const Input& input : inputs_) {
      state.part += input.bytes_read();
      state.whole += input.size();
    }
    // What has been read may be well ahead of what a rate has let go.
    if (read_ > 0) state.part = state.part * (1000 * confirmed_ / read_) / 1000;
    return state;
  }

  ExitStatus conclude(const Result<void>& result) const {
    const bool complete = result.ok() && !interruption_.happened();
    if (options_.json) {
      JsonWriter json;
      json.begin_object().member("queue", queue_->name()).member("sent", sent_).member("complete", complete);
      if (sent_ == 1) json.member("messageId", last_id_);
      if (!complete) json.member("skip", confirmed_);
      fmt::print("{}\n", json.end_object().take());
    } else if (result.ok() || confirmed_ > 0 || sent_ > 0) {
      std::string how = sent_ == 1 ? ", as " + printable(last_id_) : "";
      if (sent_ > 1 && input_ != nullptr)
        how = fmt::format(", read as {}", is_dump_ ? "a dump" : codec::name_of(input_->encoding()));
      fmt::print(stderr, "Sent {} to {} {}{}.\n", messages_counted(sent_), queue_->name(), session_.whereabouts(), how);
      if (!complete) fmt::print(stderr, "It stopped early. To go on, run it again with --skip {}.\n", confirmed_);
    }
    result.value();
    return complete ? success : work_failed;
  }

  Session& session_;
  const SendingOptions& options_;
  bool takes_dumps_;
  sqs::OutgoingMessage pattern_;
  IdTemplate group_id_;
  IdTemplate dedup_id_;
  admin::Pace pace_;
  std::list<Input> inputs_;
  std::optional<admin::Outbox> outbox_;
  delivery::Queue* queue_ = nullptr;
  bool needs_dedup_ids_ = false;

  const Input* input_ = nullptr;
  bool is_dump_ = false;
  std::size_t number_in_input_ = 0;
  std::size_t read_ = 0;
  std::size_t sent_ = 0;
  /// All records up to here were sent, or skipped.
  std::size_t confirmed_ = 0;
  std::string last_id_;
  Interruption interruption_;
};

struct SendOptions : SendingOptions {
  void declare(Command& command) {
    declare_queue(command);
    command.option("BODY", "", body, "The message, or - to read messages from --from or standard input");
    command.option("--from", "FILE", files, "A file of messages");
    declare_sending(command);
  }

  Task<ExitStatus> run(Session& session) const {
    Sender sender(session, *this, false);
    if (body == "-") co_return co_await sender.send_files(files);
    std::error_code ignored;
    if (!files.empty() || std::filesystem::is_regular_file(body, ignored)) {
      throw Error(ErrorType::configuration,
                  files.empty() ? "BODY is the name of a file" : "there is a BODY and a --from",
                  "Give a file as --from FILE. To send the name itself, pipe it in.");
    }
    const codec::Format chosen = format();
    std::vector<Value> records{Value::string(body)};
    if (chosen.encoding != codec::Encoding::automatic) records = codec::decode(records.front(), chosen);
    co_return co_await sender.send_records(std::move(records));
  }

  std::string body = "-";
  std::vector<std::string> files;
};

struct LoadOptions : SendingOptions {
  void declare(Command& command) {
    declare_queue(command);
    command.option("FILE", "", files, "Dumps, or files of records in any encoding. With none, standard input");
    declare_sending(command);
  }

  Task<ExitStatus> run(Session& session) const {
    Sender sender(session, *this, true);
    co_return co_await sender.send_files(files);
  }

  std::vector<std::string> files;
};

}  // namespace

void add_sending_commands(Command& parent) {
  add_queue_command<SendOptions>(parent, "send", "Send a message, or one for each record of the input");
  add_queue_command<LoadOptions>(parent, "load", "Send the messages of a dump, with their attributes and groups");
}

}  // namespace millrace::cli
