#pragma once

#include "admin/rehearsal/virtual_host.hpp"
#include "engine/file/test_definition.hpp"
#include "engine/pipeline.hpp"

/// The ways in which a sample gets into a pipeline.
namespace millrace::admin {

enum class Entrance {
  queue,
  request,
  /// The trigger needs no sample.
  clock,
  /// The trigger needs the outside world, so the sample goes straight to the steps, as one record.
  record,
};

Entrance entrance_of(const engine::PipelineDefinition& pipeline);
/// The name of the queue that it polls.
std::string polled_queue(const engine::Pipeline& pipeline);

/// Creates the queue if it is missing.
void ensure_queue(VirtualHost& world, const std::string& name);
/// Gives the message's id.
std::string enqueue(VirtualHost& world, const std::string& queue, const engine::Sample& sample);
Task<net::HttpResponse> post_sample(VirtualHost& world, const engine::Trigger& trigger, const engine::Sample& sample);
engine::Message record_of(const engine::Sample& sample);
/// JSON where it parses, and else the text.
Value parsed_or_text(std::string_view text);

/// Stands for a trigger's Source, with no queue and no caller behind it.
class SampleSource final : public engine::Source {
 public:
  SampleSource(Loop& loop, Value::Members meta, std::string group_id);

  std::string_view id() const override { return id_; }
  void write_meta(JsonWriter& meta) const override;
  std::string_view group_id() const override { return group_id_; }
  void fail_element(std::size_t /*index*/, const engine::Failure& /*failure*/) override {}

 private:
  std::string id_;
  Value::Members meta_;
  std::string group_id_;
};

}  // namespace millrace::admin
