#include "base/json_line.hpp"
#include "engine/attributes.hpp"
#include "nodes/exec/worker_pool.hpp"
#include "nodes/shared/format_settings.hpp"

namespace millrace::nodes {
namespace {

[[noreturn]] void refuse_reply(std::string_view problem) {
  throw Error(
      ErrorType::worker, fmt::format("the worker's reply {}", problem),
      R"(Answer each line with one line such as {"id": 1, "body": ...}, and write all else to standard error.)");
}

struct WorkerReply {
  /// Throws if the line cannot be the reply to request `id`.
  WorkerReply(std::string line, std::string_view id) {
    const Value reply = decode_as_one(Value::string(std::move(line)), {.encoding = codec::Encoding::automatic});
    if (reply.kind() != Value::Kind::object) refuse_reply("is not a JSON object");
    for (auto& [name, content] : reply.members()) {
      if (name == "body") {
        body = std::move(content);
      } else if (name == "attributes") {
        attributes = std::move(content);
      } else if (name == "error") {
        if (content.kind() != Value::Kind::null && content.json() != "false") error = content.bytes();
      } else if (name == "drop") {
        drop = content.bytes() == "true";
      } else if (name == "unavailable") {
        unavailable = content.bytes() == "true";
      } else if (name == "id") {
        if (content.bytes() != id) refuse_reply("has the `id` of another message");
      } else if (name != "meta" && name != "vars") {  // A worker may change its request and send that back.
        refuse_reply("has a key other than `id`, `body`, `attributes`, `drop`, `error` and `unavailable`");
      }
    }
  }

  std::optional<Value> body;
  std::optional<Value> attributes;
  std::optional<std::string> error;
  bool drop = false;
  bool unavailable = false;
};

class Exec final : public Step {
 public:
  struct Settings {
    void describe(Fields& fields) {
      fields
          .add("command", command,
               "The program and its arguments, as a list. It runs in the file's folder, with no shell.")
          .required()
          .form(Field::Form::shorthand);
      fields.add("workers", workers, "The most processes at once. Each has one message at a time.").range(1, 1024);
      fields.add("env", variables, "Environment variables, on top of Millrace's own.").secret();
    }

    void check(Check& check) const {
      if (check.has("command") && (command.empty() || command.front().empty())) {
        check.error("command", "`command` is empty; name a program, as in [python3, worker.py]");
      } else if (command.size() == 1 && command.front().contains(' ') &&
                 !check.yaml.find("command")->is(Yaml::Kind::list)) {
        check.error("command", "no shell splits `command` into words; write it as a list, as in [python3, worker.py]");
      }
    }

    std::vector<std::string> command;
    int workers = 4;
    Entries<std::string> variables;
  };

  Exec(const Settings& settings, Pipeline& pipeline) : pipeline_(pipeline), places_(pipeline.loop(), settings.workers) {
    if (pipeline.host().io == nullptr) return;
    // Python would otherwise hold replies back in its buffer, which looks like a hang.
    net::ChildOptions options{settings.command, pipeline.file().folder, {{"PYTHONUNBUFFERED", "1"}}};
    options.variables.insert(options.variables.end(), settings.variables.begin(), settings.variables.end());
    pool_.emplace(*pipeline.host().io, std::move(options));
  }

  Semaphore* places() override { return &places_; }

  Task<Ending> run(Call& call) override {
    if (!pool_) throw Error(ErrorType::worker, "no process can be started in a test or a trial run", "Mock this step.");
    const std::string id = std::to_string(++requests_);
    std::optional<WorkerReply> reply;
    co_await pool_->ask(request_for(call, id), [&](std::string line) { reply.emplace(std::move(line), id); });

    if (reply->unavailable) {
      throw Error(ErrorType::unavailable, reply->error.value_or("a service that the worker needs is down"), {},
                  "ServiceUnavailable");
    }
    if (reply->error) throw Error(ErrorType::failed, std::move(*reply->error));
    if (reply->drop) co_return Ending::dropped();
    if (reply->attributes) call.message.attributes = attributes_from_value(*reply->attributes, call.message.attributes);
    if (reply->body) call.give(std::move(*reply->body));
    co_return Ending::next();
  }

 private:
  std::string request_for(const Call& call, std::string_view id) const {
    script::Reads reads;
    reads.attributes = reads.meta = reads.vars = true;
    const script::Scope scope = call.run.scope(reads, pipeline_.name());
    JsonWriter json;
    json.begin_object().key("id").raw(id).member("body", scope.body).member("attributes", scope.attributes);
    json.member("meta", scope.meta).member("vars", scope.vars).end_object();
    return json_line(Value::from_json(json.take()));
  }

  Pipeline& pipeline_;
  Semaphore places_;
  std::optional<WorkerPool> pool_;
  std::uint64_t requests_ = 0;
};

}  // namespace

StepType exec_step() {
  return step_type<Exec>({
      .name = "exec",
      .category = "Code",
      .summary = "Hands the message to a pool of long-lived processes in any language, one JSON line each way.",
      .example = "exec: {command: [python3, tax.py], workers: 4}",
      .result =
          "The `body` of the worker's reply. A reply may instead have `error` or `drop`, and may set `attributes`.",
      .fetches = true,
  });
}

}  // namespace millrace::nodes
