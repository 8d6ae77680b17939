#include "admin/provisioning/clients.hpp"

#include "sqs/remote_client.hpp"

namespace millrace::admin {

std::vector<const engine::ConnectionDefinition*> connections_of(const engine::Definition& file) {
  std::vector<const engine::ConnectionDefinition*> connections;
  if (file.local) return connections;
  for (const engine::ConnectionDefinition& connection : file.connections) connections.push_back(&connection);
  if (!queues_on(file, file.implicit_connection).empty()) connections.push_back(&file.implicit_connection);
  return connections;
}

std::vector<engine::Placement> queues_on(const engine::Definition& file,
                                         const engine::ConnectionDefinition& connection) {
  std::vector<engine::Placement> placements = file.placements();
  std::erase_if(placements, [&](const engine::Placement& placement) { return placement.connection != &connection; });
  return placements;
}

std::string endpoint_of(sqs::Api& api, std::string_view queue) {
  auto* remote = dynamic_cast<sqs::RemoteClient*>(&api);
  return remote == nullptr ? "the endpoint" : remote->endpoint_for(queue);
}

}  // namespace millrace::admin
