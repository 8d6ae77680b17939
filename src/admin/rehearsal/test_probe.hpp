#pragma once

#include "admin/rehearsal/recording.hpp"
#include "engine/probe.hpp"

namespace millrace::admin {

/// Puts a test's mocks in place of steps, keeps every other step from reaching outside, and notes how runs end.
class TestProbe final : public engine::Probe {
 public:
  static constexpr std::size_t max_attempts = 200'000;

  struct LastRun {
    std::string pipeline;
    std::string message_id;
    engine::Ending ending;
  };

  TestProbe(const engine::TestDefinition& test, Recording& recording) : test_(test), recording_(recording) {}

  std::optional<engine::Ending> stand_in(std::string_view pipeline, engine::Call& call) override;
  void ended(std::string_view pipeline, std::string_view message_id, const engine::Ending& ending) override;

  /// Going on would tell nothing more.
  bool wants_to_stop() const { return recording_.fault || script_hung_; }
  /// For each message in each pipeline, in the order in which their first runs ended.
  const std::vector<LastRun>& last_runs() const { return last_runs_; }

 private:
  const engine::Mock* next_mock(const std::string& id);

  const engine::TestDefinition& test_;
  Recording& recording_;
  std::size_t attempts_ = 0;
  std::map<std::string, std::size_t> mocks_used_;
  bool script_hung_ = false;
  std::vector<LastRun> last_runs_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
};

}  // namespace millrace::admin
