#ifdef MILLRACE_MIMALLOC
#include <mimalloc.h>
#endif

#include "cli/command_line.hpp"

namespace millrace::cli {

void add_run(Command& root);
void add_broker(Command& root);
void add_check(Command& root);
void add_plan(Command& root);
void add_apply(Command& root);
void add_iam_policy(Command& root);
void add_test(Command& root);
void add_queue(Command& root);
void add_init(Command& root);
void add_schema(Command& root);
void add_completion(Command& root);

}  // namespace millrace::cli

int main(int argc, char** argv) {
#if defined(MILLRACE_MIMALLOC) && MI_MALLOC_VERSION < 210
  // Handed back to the system after the usual 25 ms, each large body's memory would be faulted in anew.
  // Later versions have no such option.
  mi_option_set(mi_option_decommit_delay, 250);
#endif
  using namespace millrace::cli;
  return run_command_line(argc, argv, [](Command& root) {
    add_run(root);
    add_broker(root);
    add_check(root);
    add_test(root);
    add_plan(root);
    add_apply(root);
    add_iam_policy(root);
    add_queue(root);
    add_init(root);
    add_schema(root);
    add_completion(root);
  });
}
