#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "engine/spec/fields.hpp"
#include "script/program.hpp"

namespace millrace::engine {

class Pipeline;
class Step;
class Trigger;

/// How the engine runs a step.
enum class StepKind {
  /// JavaScript alone. Neighbours of this kind share one visit to it.
  script,
  /// Changes the message, and nothing outside it.
  transform,
  /// Runs other steps on the same message.
  branch,
  /// Runs other steps on copies of the message.
  fan_out,
  /// Does something in the world.
  action,
  /// The same, in a call that several messages or items can share.
  batched_action,
};

struct NodeInfo {
  std::string_view name;
  /// For the reference and the palette: `SQS`, `Flow`.
  std::string_view category;
  std::string_view summary;
  /// YAML, from the node's key on.
  std::string_view example;

  // The rest is for steps.
  StepKind kind = StepKind::action;
  /// What it gives, in words. Empty if it gives nothing, and so takes no `into`.
  std::string_view result;
  /// With no `into`, its result replaces the body.
  bool fetches = false;
};

using StepFactory = std::function<std::unique_ptr<Step>(Pipeline&)>;
using TriggerFactory = std::function<std::unique_ptr<Trigger>(Pipeline&)>;
using ScriptAction = decltype(script::Operation::action);
using StepBehaviour = std::variant<StepFactory, ScriptAction>;

/// One kind of trigger or step: its spec, and the way from its YAML to something that runs.
template <class Behaviour>
struct NodeType : NodeInfo {
  std::vector<Field> (*fields)();
  Behaviour (*read)(const Input&);
};

using StepType = NodeType<StepBehaviour>;
using TriggerType = NodeType<TriggerFactory>;

struct NodeTypes {
  std::vector<TriggerType> triggers;
  std::vector<StepType> steps;
};

namespace detail {

/// `Node` has a Described `Settings`, and is made from those and the Pipeline.
template <class Node, class Behaviour>
NodeType<Behaviour> node_type(const NodeInfo& info) {
  return {info, fields_of<typename Node::Settings>, [](const Input& input) -> Behaviour {
            typename Node::Settings settings;
            read(settings, input);
            return [settings](Pipeline& pipeline) { return std::make_unique<Node>(settings, pipeline); };
          }};
}

}  // namespace detail

template <class Node>
TriggerType trigger_type(const NodeInfo& info) {
  return detail::node_type<Node, TriggerFactory>(info);
}

template <class Node>
StepType step_type(const NodeInfo& info) {
  return detail::node_type<Node, StepBehaviour>(info);
}

/// For a step that is nothing but JavaScript: `Settings::action()` gives it.
template <Described Settings>
StepType script_step_type(NodeInfo info) {
  info.kind = StepKind::script;
  return {info, fields_of<Settings>, [](const Input& input) -> StepBehaviour {
            Settings settings;
            read(settings, input);
            return ScriptAction(settings.action());
          }};
}

}  // namespace millrace::engine
