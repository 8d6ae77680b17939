#include "script/program.hpp"

#include <atomic>

#include <fmt/core.h>

#include "base/json_writer.hpp"
#include "script/path.hpp"
#include "script/plan.hpp"
#include "script/syntax.hpp"
#include "script/usage.hpp"
#include "script/wrapping.hpp"

namespace millrace::script {
namespace {

void require_no(const std::optional<SyntaxProblem>& problem) {
  if (problem) throw Error(ErrorType::script, fmt::format("{} (line {})", problem->message, problem->line));
}

class Planner {
 public:
  Plan plan(const std::vector<Operation>& operations) {
    static std::atomic<std::uint64_t> last_id = 0;
    plan_.id = ++last_id;
    json_.begin_object().key("operations").begin_array();
    for (const Operation& operation : operations) {
      plan_.timeouts.push_back(operation.timeout);
      std::visit([this](const auto& action) { add(action); }, operation.action);
      json_.end_array().end_object();
    }
    json_.end_array().member("seesWholeBody", plan_.sees_whole_body).key("members").begin_array();
    for (const std::string& name : members_) {
      json_.value(name);
      plan_.members.push_back({.name = name, .key = json_quoted(name) + ':'});
    }
    json_.end_array();
    write_reads(plan_.reads);
    plan_.description = json_.end_object().take();
    return std::move(plan_);
  }

 private:
  void add(const Filter& filter) {
    begin_operation("filter");
    add_expression(filter.condition);
  }

  void add(const Set& set) {
    begin_operation("set");
    plan_.reads.body = true;
    for (const auto& [path, expression] : set.expressions_by_path) {
      add_expression(expression, fmt::format("cannot set {}: ", path), parse_path(path));
    }
  }

  void add(const Function& function) {
    begin_operation("function", function.into);
    require_no(check_function(function.source));
    plan_.functions.push_back(wrap_function(function.source));
    Usage usage = usage_of(function.source);
    usage.reads.vars |= !function.into.empty();
    add_code(function.source, usage, /*shows_lines=*/true);
  }

  void add(const Evaluate& evaluate) {
    begin_operation("evaluate");
    for (const std::string& expression : evaluate.expressions) add_expression(expression);
  }

  void begin_operation(std::string_view kind, std::string_view into = "") {
    json_.begin_object().member("kind", kind).member("into", into).key("codes").begin_array();
  }

  void add_expression(std::string_view source, std::string_view label = "", const Path& path = {}) {
    require_no(check_expression(source));
    plan_.functions.push_back(wrap_expression(source));
    if (!path.empty()) members_.insert(std::get<std::string>(path.front()));
    add_code(source, usage_of(source), bare_expression(source).contains('\n'), label, path);
  }

  void add_code(std::string_view source, const Usage& usage, bool shows_lines, std::string_view label = "",
                const Path& path = {}) {
    for (bool Reads::* part :
         {&Reads::body, &Reads::attributes, &Reads::meta, &Reads::vars, &Reads::locals, &Reads::params}) {
      plan_.reads.*part |= usage.reads.*part;
    }
    if (usage.body_members) members_.insert(usage.body_members->begin(), usage.body_members->end());
    plan_.sees_whole_body |= !usage.body_members;

    json_.begin_object().member("source", source).member("label", label).member("showsLines", shows_lines);
    json_.member("mutates", usage.mutates);
    write_reads(usage.reads);
    json_.key("path").begin_array();
    for (const Path::value_type& part : path) std::visit([this](const auto& key) { json_.value(key); }, part);
    json_.end_array().end_object();
  }

  void write_reads(const Reads& reads) {
    json_.key("reads").begin_object().member("body", reads.body).member("attributes", reads.attributes);
    json_.member("meta", reads.meta).member("vars", reads.vars).member("locals", reads.locals);
    json_.member("params", reads.params).end_object();
  }

  Plan plan_;
  JsonWriter json_;
  std::set<std::string> members_;
};

}  // namespace

Program::Program(const std::vector<Operation>& operations)
    : plan_(std::make_shared<const Plan>(Planner().plan(operations))) {}

Reads Program::reads() const {
  return plan_->reads;
}

}  // namespace millrace::script
