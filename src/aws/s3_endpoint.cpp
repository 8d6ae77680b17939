#include "aws/s3_endpoint.hpp"

#include "base/text.hpp"

namespace millrace::aws {

Endpoint bucket_endpoint(Endpoint service, const std::string& bucket) {
  constexpr std::string_view host_characters = "abcdefghijklmnopqrstuvwxyz0123456789-";
  // Names come from messages, and must not be able to choose a host or another path.
  if (bucket.empty() || bucket.size() > 255 || bucket.starts_with('.') ||
      to_lower(bucket).find_first_not_of(std::string(host_characters) + "._") != std::string::npos) {
    throw Error(ErrorType::invalid_request, "the bucket's name is not valid",
                "Give only its name: letters, digits, dots and hyphens, with no s3:// before it.");
  }
  if (service.is_custom || bucket.size() > 63 || bucket.find_first_not_of(host_characters) != std::string::npos) {
    service.path += "/" + bucket;
  } else {
    service.origin.host = service.host = bucket + "." + service.host;
  }
  return service;
}

}  // namespace millrace::aws
