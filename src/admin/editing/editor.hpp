#pragma once

#include <filesystem>

#include "admin/editing/secret_keeper.hpp"
#include "base/background_thread.hpp"
#include "engine/deployment.hpp"

namespace millrace::admin {

/// The running file, as a browser edits it. Every text that goes in or out has stand-ins for its secrets.
class Editor {
 public:
  struct Draft {
    std::string text;
    /// The version that it was edited from.
    std::string base;
  };

  struct State {
    std::string text;
    std::string version;
    std::optional<Draft> draft;
    std::optional<std::string> previous;
  };

  /// The draft is kept in `data_folder`, which is made when there first is one.
  Editor(engine::Deployment& deployment, const std::filesystem::path& data_folder);

  State state();
  bool is_on_disk(std::string_view text);
  /// With the stand-ins left in place, so that positions are those of `text` and no problem can quote a secret.
  engine::Loaded check(std::string_view text);
  /// Throws an Error for the first problem. Unless `with_secrets`, the stand-ins stay.
  std::shared_ptr<const engine::Definition> load(std::string_view text, bool with_secrets);
  const SecretKeeper& secrets() const { return secrets_; }

  Task<> save(std::optional<Draft> draft);
  /// These two give nothing if the file's version is not `base`.
  Task<std::optional<engine::Runtime::Changes>> deploy(Draft draft);
  Task<std::optional<engine::Runtime::Changes>> roll_back(std::string base);

 private:
  /// With their secrets.
  struct LastDeploy {
    std::string replaced;
    std::string written;
  };

  std::string read_draft();
  engine::Loaded load_noting_variables(std::string_view text);
  std::string version_of(std::string_view text_on_disk);
  std::string restore(std::string_view text);

  engine::Deployment& deployment_;
  std::filesystem::path draft_file_;
  std::optional<Draft> draft_;
  SecretKeeper secrets_;
  std::optional<LastDeploy> last_deploy_;
  std::optional<BackgroundThread> disk_;
};

}  // namespace millrace::admin
