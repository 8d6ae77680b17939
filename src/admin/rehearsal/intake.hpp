#pragma once

#include "admin/rehearsal/samples.hpp"

namespace millrace::admin {

/// What a trigger makes of one sample.
struct Intake {
  static constexpr std::size_t max_records = 100;

  /// The first `max_records`.
  std::vector<engine::Message> records;
  bool has_more = false;
  /// They are the records of one body, even if there is only one.
  bool split = false;
  Value::Members meta;
  std::string group_id;
  /// Failed if the trigger refused the sample.
  engine::Ending ending;
};

/// Runs the real trigger, and none of the steps, in `world`. Its waits take no time there.
Intake take_in(VirtualHost& world, const engine::Definition& file, const engine::PipelineDefinition& pipeline,
               const engine::Sample& sample);

}  // namespace millrace::admin
