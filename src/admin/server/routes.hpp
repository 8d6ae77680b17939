#pragma once

#include "admin/server/api.hpp"
#include "admin/watch/failure_record.hpp"
#include "admin/watch/queue_census.hpp"

namespace millrace::admin {

/// What the API's calls work with. It outlives them.
struct Backing {
  const Subject& subject;
  const FailureRecord& failures;
  QueueCensus& census;
  std::filesystem::path data_folder;
  bool read_only = false;
};

/// The specs, the file and its drafts, trial runs, connection tests and provisioning.
Routes file_routes(const Backing& backing);
/// Pipelines, their history and their failures.
Routes watch_routes(const Backing& backing);
Routes queue_routes(const Backing& backing);

}  // namespace millrace::admin
