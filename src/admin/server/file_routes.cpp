#include "admin/editing/editor.hpp"
#include "admin/provisioning/connection_check.hpp"
#include "admin/provisioning/plan.hpp"
#include "admin/reference/specs.hpp"
#include "admin/rehearsal/trial.hpp"
#include "admin/server/routes.hpp"
#include "base/log.hpp"

namespace millrace::admin {
namespace {

Editor::Draft draft_in(const Arguments& arguments) {
  return {arguments.text("text"), arguments.text("base")};
}

void write_names(JsonWriter& out, const std::vector<std::string>& names) {
  out.begin_array();
  for (const std::string& name : names) out.value(name);
  out.end_array();
}

class FileApi {
 public:
  explicit FileApi(const Backing& backing)
      : deployment_(*backing.subject.deployment),
        host_(deployment_.host()),
        census_(backing.census),
        read_only_(backing.read_only),
        editor_(deployment_, backing.data_folder) {}

  Task<std::string> specs(const Arguments& /*none*/) { co_return specs_json(deployment_.load_options().types); }

  Task<std::string> file(const Arguments& /*none*/) {
    JsonWriter out;
    write_file(out);
    co_return out.take();
  }

  Task<std::string> check(const Arguments& arguments) {
    const std::string text = arguments.text("text");
    // Another text could ask after any variable or file, and a reader is not to learn of those.
    if (read_only_ && !editor_.is_on_disk(text)) throw read_only_refusal();
    const engine::Loaded loaded = editor_.check(text);
    JsonWriter out;
    out.begin_object().key("problems").begin_array();
    for (const engine::Problem& problem : loaded.problems.all()) {
      out.begin_object().member("line", problem.at.line).member("column", problem.at.column);
      out.member("severity", problem.severity == engine::Problem::Severity::error ? "error" : "warning");
      out.member("text", problem.text).end_object();
    }
    co_return out.end_array().end_object().take();
  }

  Task<std::string> save(const Arguments& arguments) {
    std::optional<Editor::Draft> draft;
    if (arguments.has("draft")) draft = draft_in(arguments.object("draft"));
    co_await editor_.save(std::move(draft));
    co_return "{}";
  }

  Task<std::string> deploy(const Arguments& arguments) {
    co_return deployed("deployed", co_await editor_.deploy(draft_in(arguments)));
  }

  Task<std::string> roll_back(const Arguments& arguments) {
    co_return deployed("rolled back", co_await editor_.roll_back(arguments.text("base")));
  }

  Task<std::string> try_out(const Arguments& arguments) {
    TrialRequest request{.pipeline = arguments.text("pipeline"),
                         .body = arguments.text("body"),
                         .attributes = arguments.texts("attributes"),
                         .perform = arguments.has("perform") && arguments.flag("perform"),
                         .results = arguments.texts("results")};
    const auto draft = editor_.load(arguments.text("text"), request.perform);
    if (request.perform) log::info("console: trying a draft of {}, with its side effects", request.pipeline);
    std::string trial = co_await run_trial(host_, draft, std::move(request));
    co_return editor_.secrets().blot_out(std::move(trial));
  }

  Task<std::string> test_connection(const Arguments& arguments) {
    const auto draft = load_for_aws(arguments);
    const std::string name = arguments.text("name");
    const engine::ConnectionDefinition* connection = draft->find_connection(name);
    if (connection == nullptr) {
      throw Error(ErrorType::not_found, fmt::format("the draft has no connection `{}`", name));
    }
    const ConnectionReport report = co_await check_connection(*draft, *connection, host_.connect);
    co_return JsonWriter().begin_object().member("summary", report.summary).end_object().take();
  }

  Task<std::string> plan(const Arguments& arguments) {
    const auto draft = editor_.load(arguments.text("text"), true);
    co_return plan_json(co_await make_plan(host_.loop, *draft, host_.connect));
  }

  Task<std::string> apply(const Arguments& arguments) {
    const auto draft = editor_.load(arguments.text("text"), true);
    const Plan plan = co_await make_plan(host_.loop, *draft, host_.connect);
    co_await apply_plan(host_.loop, *draft, plan, [this](const QueueChange& change) {
      log::info("console: applied queue {} on connection {}", change.queue->name, change.connection);
      census_.expire(change.connection, change.queue->name);
    });
    co_return plan_json(plan);
  }

 private:
  std::shared_ptr<const engine::Definition> load_for_aws(const Arguments& arguments) {
    if (deployment_.load_options().local) {
      throw Error(ErrorType::invalid_request, "with --local, no connection is called",
                  "Start Millrace without --local.");
    }
    return editor_.load(arguments.text("text"), true);
  }

  void write_file(JsonWriter& out) {
    const Editor::State state = editor_.state();
    out.begin_object().member("text", state.text).member("version", state.version);
    out.member("running", deployment_.runs_what_is_on_disk());
    if (state.draft && !read_only_) {
      out.key("draft").begin_object().member("text", state.draft->text).member("base", state.draft->base).end_object();
    }
    if (state.previous) out.member("previous", *state.previous);
    out.end_object();
  }

  std::string deployed(std::string_view what, const std::optional<engine::Runtime::Changes>& changes) {
    if (!changes) {
      throw Refusal(409, "Conflict", deployment_.path() + " has changed on disk since this was loaded",
                    "Look at what changed, and try again.");
    }
    log::info("console: {} {}", what, deployment_.path());
    JsonWriter out;
    write_file(out.begin_object().key("file"));
    write_names(out.key("stopped"), changes->stopped);
    write_names(out.key("started"), changes->started);
    return out.end_object().take();
  }

  engine::Deployment& deployment_;
  engine::Host& host_;
  QueueCensus& census_;
  bool read_only_;
  Editor editor_;
};

}  // namespace

Routes file_routes(const Backing& backing) {
  const auto api = std::make_shared<FileApi>(backing);
  return {{"GET /api/specs", false, answered_by(api, &FileApi::specs)},
          {"GET /api/file", false, answered_by(api, &FileApi::file)},
          {"POST /api/check", false, answered_by(api, &FileApi::check)},
          {"POST /api/draft", true, answered_by(api, &FileApi::save)},
          {"POST /api/deploy", true, answered_by(api, &FileApi::deploy)},
          {"POST /api/rollback", true, answered_by(api, &FileApi::roll_back)},
          {"POST /api/try", true, answered_by(api, &FileApi::try_out)},
          {"POST /api/connections/test", true, answered_by(api, &FileApi::test_connection)},
          {"POST /api/plan", true, answered_by(api, &FileApi::plan)},
          {"POST /api/apply", true, answered_by(api, &FileApi::apply)}};
}

}  // namespace millrace::admin
