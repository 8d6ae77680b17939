#include "admin/editing/editor.hpp"

#include "base/digest.hpp"
#include "base/file.hpp"
#include "base/json_writer.hpp"
#include "base/log.hpp"
#include "base/replace_file.hpp"
#include "base/text.hpp"
#include "codec/json_fields.hpp"

namespace millrace::admin {
namespace {

std::string short_digest(std::string_view text) {
  return to_hex(sha256(text)).substr(0, 16);
}

/// A browser's editor knows only LF and no byte order mark, and a deploy should not change every line of a file.
std::string saved_like(std::string_view original, std::string_view text) {
  std::string saved(original.substr(0, original.size() - without_byte_order_mark(original).size()));
  text = without_byte_order_mark(text);
  const bool wants_crlf = original.substr(0, original.find('\n')).ends_with('\r');
  for (const char letter : text) {
    if (wants_crlf && letter == '\n' && !saved.ends_with('\r')) saved += '\r';
    saved += letter;
  }
  return saved;
}

void store_draft(const std::filesystem::path& file, const std::string& content) {
  // What fails here makes the write fail too, with a better message.
  std::error_code ignored;
  if (content.empty()) {
    std::filesystem::remove(file, ignored);
    return;
  }
  if (std::filesystem::create_directories(file.parent_path(), ignored)) {
    std::filesystem::permissions(file.parent_path(), std::filesystem::perms::owner_all, ignored);
  }
  replace_file(file, content);
}

}  // namespace

Editor::Editor(engine::Deployment& deployment, const std::filesystem::path& data_folder)
    : deployment_(deployment),
      draft_file_(
          data_folder /
          fmt::format("draft-{}.json", short_digest(std::filesystem::path(deployment.path()).filename().string()))),
      secrets_(deployment.load_options().types, read_draft()) {}

/// Gives the key of the draft's stand-ins, or a new one.
std::string Editor::read_draft() {
  std::error_code unreachable;
  if (!std::filesystem::exists(draft_file_, unreachable)) return secret_token();
  try {
    const codec::JsonFields saved = codec::JsonFields::parse(Value::string(read_file(draft_file_)));
    if (saved.text("key").empty()) throw Error(ErrorType::storage, "it is damaged");
    draft_ = {saved.text("text"), saved.text("base")};
    return saved.text("key");
  } catch (const Error& error) {
    log::warn("the console's draft {} is passed over: {}", draft_file_.string(), error.message);
    return secret_token();
  }
}

/// A digest of the text itself would let a reader test guesses at its secrets.
std::string Editor::version_of(std::string_view text_on_disk) {
  return short_digest(secrets_.hide(text_on_disk));
}

Editor::State Editor::state() {
  const std::string on_disk = read_file(deployment_.path());
  if (!is_utf8(on_disk)) {
    throw Error(ErrorType::configuration, deployment_.path() + " is not UTF-8", "Save it as UTF-8.");
  }
  State state{.text = secrets_.hide(on_disk), .draft = draft_};
  state.version = short_digest(state.text);
  if (state.draft) state.draft->text = secrets_.hide(state.draft->text);
  if (last_deploy_ && last_deploy_->written == on_disk) state.previous = secrets_.hide(last_deploy_->replaced);
  return state;
}

bool Editor::is_on_disk(std::string_view text) {
  const std::string on_disk = state().text;
  return saved_like(on_disk, text) == saved_like(on_disk, on_disk);
}

engine::Loaded Editor::load_noting_variables(std::string_view text) {
  engine::LoadOptions options = deployment_.load_options();
  options.environment = [this](const std::string& name) {
    std::optional<std::string> value = deployment_.load_options().environment(name);
    if (value) secrets_.note_variable(name, *value);
    return value;
  };
  return engine::load(text, options);
}

engine::Loaded Editor::check(std::string_view text) {
  const engine::Loaded loaded = load_noting_variables(text);
  engine::Loaded discreet{loaded.definition};
  for (const engine::Problem& problem : loaded.problems.all()) {
    if (problem.severity == engine::Problem::Severity::error) {
      discreet.problems.error(problem.at, secrets_.blot_out(problem.text));
    } else {
      discreet.problems.warn(problem.at, secrets_.blot_out(problem.text));
    }
  }
  return discreet;
}

std::shared_ptr<const engine::Definition> Editor::load(std::string_view text, bool with_secrets) {
  engine::Loaded loaded = check(text);
  for (const engine::Problem& problem : loaded.problems.all()) {
    if (problem.severity != engine::Problem::Severity::error) continue;
    throw Error(ErrorType::configuration, fmt::format("line {} of the draft: {}", problem.at.line, problem.text),
                "Correct it, and try again.");
  }
  if (!with_secrets) return loaded.definition;
  loaded = load_noting_variables(restore(text));
  if (loaded.definition) return loaded.definition;
  throw Error(ErrorType::configuration, "a hidden secret does not fit where it stands",
              "Write a ${NAME} reference in its place.");
}

std::string Editor::restore(std::string_view text) {
  // A draft from before a restart stands for secrets that only the file still knows.
  secrets_.hide(read_file(deployment_.path()));
  return secrets_.restore(text);
}

Task<> Editor::save(std::optional<Draft> draft) {
  JsonWriter out;
  if (draft) {
    out.begin_object().member("key", secrets_.key()).member("base", draft->base).member("text", draft->text);
    out.end_object();
  }
  if (!disk_) disk_.emplace(deployment_.host().loop);
  co_await disk_->run([file = draft_file_, content = out.take()] { store_draft(file, content); });
  draft_ = std::move(draft);
}

Task<std::optional<engine::Runtime::Changes>> Editor::deploy(Draft draft) {
  const std::string on_disk = read_file(deployment_.path());
  if (version_of(on_disk) != draft.base) co_return std::nullopt;
  load(draft.text, true);
  const std::string text = saved_like(on_disk, restore(draft.text));
  std::optional<engine::Runtime::Changes> changes = co_await deployment_.deploy(text, on_disk);
  if (!changes) co_return changes;
  if (text != on_disk) last_deploy_ = {on_disk, text};
  co_await save(std::nullopt);
  co_return changes;
}

Task<std::optional<engine::Runtime::Changes>> Editor::roll_back(std::string base) {
  if (!last_deploy_) {
    throw Error(ErrorType::invalid_request, "there is no deploy to roll back", "Edit the file, and deploy that.");
  }
  if (version_of(last_deploy_->written) != base) co_return std::nullopt;
  std::optional<engine::Runtime::Changes> changes =
      co_await deployment_.deploy(last_deploy_->replaced, last_deploy_->written);
  if (changes) last_deploy_.reset();
  co_return changes;
}

}  // namespace millrace::admin
