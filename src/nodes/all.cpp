#include "nodes/all.hpp"

#include "engine/spec/node_type.hpp"

namespace millrace::nodes {

engine::TriggerType sqs_trigger();
engine::TriggerType http_trigger();
engine::TriggerType schedule_trigger();
engine::TriggerType s3_events_trigger();
engine::TriggerType kafka_trigger();
engine::TriggerType mqtt_trigger();

engine::StepType sqs_send_step();
engine::StepType sqs_receive_step();
engine::StepType sqs_delete_step();
engine::StepType sqs_visibility_step();
engine::StepType sqs_attributes_step();
engine::StepType sqs_list_step();
engine::StepType filter_step();
engine::StepType set_step();
engine::StepType function_step();
engine::StepType decode_step();
engine::StepType encode_step();
engine::StepType switch_step();
engine::StepType for_each_step();
engine::StepType parallel_step();
engine::StepType use_step();
engine::StepType fail_step();
engine::StepType http_step();
engine::StepType exec_step();
engine::StepType print_step();
engine::StepType log_step();
engine::StepType respond_step();

const engine::NodeTypes& all() {
  // clang-format off
  static const engine::NodeTypes types{
    .triggers = {
      sqs_trigger(),
      http_trigger(),
      schedule_trigger(),
      s3_events_trigger(),
      kafka_trigger(),
      mqtt_trigger(),
    },
    .steps = {
      sqs_send_step(),
      sqs_receive_step(),
      sqs_delete_step(),
      sqs_visibility_step(),
      sqs_attributes_step(),
      sqs_list_step(),
      filter_step(),
      set_step(),
      function_step(),
      decode_step(),
      encode_step(),
      switch_step(),
      for_each_step(),
      parallel_step(),
      use_step(),
      fail_step(),
      http_step(),
      exec_step(),
      print_step(),
      log_step(),
      respond_step(),
    },
  };
  // clang-format on
  return types;
}

}  // namespace millrace::nodes
