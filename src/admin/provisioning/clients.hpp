#pragma once

#include <functional>
#include <memory>

#include "engine/file/definition.hpp"
#include "sqs/api.hpp"

namespace millrace::admin {

/// Makes a client for a connection, as engine::Host's `connect` does.
using Connect = std::function<std::shared_ptr<sqs::Api>(const engine::ConnectionDefinition&)>;

/// Those that the file lists, and the implicit one if a queue is on it.
std::vector<const engine::ConnectionDefinition*> connections_of(const engine::Definition& file);
/// The queues that the file lists or names on `connection`.
std::vector<engine::Placement> queues_on(const engine::Definition& file,
                                         const engine::ConnectionDefinition& connection);

/// Where `api` sends its calls about `queue`, which may be empty.
std::string endpoint_of(sqs::Api& api, std::string_view queue);

/// As many as one call gives.
constexpr int most_listed_queues = 1000;

}  // namespace millrace::admin
