#include "admin/reference/schema.hpp"

#include <fmt/core.h>

#include "admin/reference/node_page.hpp"
#include "cli/command_line.hpp"
#include "nodes/all.hpp"

namespace millrace::cli {
namespace {

struct SchemaOptions {
  void declare(Command& command) {
    command.flag("--markdown", markdown, "Print the reference of triggers and steps instead");
  }

  bool markdown = false;
};

ExitStatus print_schema(const SchemaOptions& options) {
  fmt::print("{}", options.markdown ? admin::node_page(nodes::all()) : admin::file_schema(nodes::all()));
  return success;
}

}  // namespace

void add_schema(Command& root) {
  root.add("schema", "Print the JSON Schema of a pipeline file, for editors", print_schema);
}

}  // namespace millrace::cli
