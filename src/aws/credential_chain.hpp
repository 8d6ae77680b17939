#pragma once

#include "aws/credential_sources.hpp"

namespace millrace::aws {

/// Takes the first of: the connection's keys, its profile, the environment, the shared files, web identity, the
/// container and the instance; then assumes the connection's role, if it has one. A source that is set up but fails
/// is a failure: no other identity is tried in its place. Files are read anew each time.
Task<Credentials> find_credentials(SourceContext& context);

}  // namespace millrace::aws
