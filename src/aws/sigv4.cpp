#include "aws/sigv4.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/core.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace millrace::aws {
namespace {

constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";
constexpr Seconds allowed_skew = 15min;
constexpr Seconds longest_presigned_lifetime = 7 * 24h;

/// `20270104T182605Z`
std::string format_timestamp(WallTime time) {
  std::string text = format_rfc3339(time);
  text.resize(text.find('.'));
  std::erase_if(text, [](char character) { return character == '-' || character == ':'; });
  return text + 'Z';
}

std::optional<WallTime> parse_timestamp(const std::string& text) {
  std::tm fields{};
  const char* end = strptime(text.c_str(), "%Y%m%dT%H%M%SZ", &fields);
  if (end == nullptr || *end != '\0' || text.size() != 16) return std::nullopt;
  return WallTime(Seconds(timegm(&fields)));
}

std::string format_scope(std::string_view timestamp, Scope scope) {
  return fmt::format("{}/{}/{}/aws4_request", timestamp.substr(0, 8), scope.region, scope.service);
}

/// S3 signs a path as it is sent. Every other service resolves its dots, and encodes it a second time.
std::string canonical_path(std::string_view path, std::string_view service) {
  if (service == "s3" || path == "/") return std::string(path);
  std::vector<std::string_view> segments;
  for (const std::string_view segment : split(path, '/')) {
    if (segment == ".." && !segments.empty()) segments.pop_back();
    if (!segment.empty() && segment != "." && segment != "..") segments.push_back(segment);
  }
  return net::percent_encode_path("/" + join(segments, "/") + (path.ends_with('/') && !segments.empty() ? "/" : ""));
}

net::FormFields query_fields(const net::HttpRequest& request) {
  const std::string_view query = net::query_of(request.target);
  if (query.empty()) return {};
  return net::parse_form(query).value_or(net::FormFields{{std::string(query), ""}});
}

void append_canonical_query(std::string& out, net::FormFields fields) {
  std::erase_if(fields, [](const auto& field) { return field.first == "X-Amz-Signature"; });
  for (auto& [name, value] : fields) {
    name = net::percent_encode(name);
    value = net::percent_encode(value);
  }
  std::sort(fields.begin(), fields.end());
  std::string_view separator;
  for (const auto& [name, value] : fields)
    out.append(std::exchange(separator, "&")).append(name).append("=").append(value);
}

void append_with_single_spaces(std::string& out, std::string_view value) {
  for (std::size_t gap = value.find("  "); gap != std::string_view::npos; gap = value.find("  ")) {
    out.append(value.substr(0, gap + 1));
    value = trim(value.substr(gap));
  }
  out.append(value);
}

void append_canonical_header(std::string& out, const net::Headers& headers, std::string_view name) {
  out.append(name).append(":");
  std::string_view separator;
  for (const auto& [candidate, value] : headers) {
    if (equal_ignoring_case(candidate, name))
      append_with_single_spaces(out.append(std::exchange(separator, ",")), trim(value));
  }
  out += '\n';
}

std::string payload_hash(const net::HttpRequest& request, std::string_view service, bool presigned) {
  return service == "s3" && presigned ? "UNSIGNED-PAYLOAD" : to_hex(sha256(request.body));
}

/// `signed_headers` is `host;x-amz-date`.
std::string canonical_request(const net::HttpRequest& request, std::string_view service,
                              std::string_view signed_headers, std::string_view payload) {
  std::string out;
  out.reserve(512);
  out.append(request.method).append("\n").append(canonical_path(net::path_of(request.target), service)).append("\n");
  append_canonical_query(out, query_fields(request));
  out += '\n';
  for (const std::string_view name : split(signed_headers, ';')) append_canonical_header(out, request.headers, name);
  out.append("\n").append(signed_headers).append("\n").append(payload);
  return out;
}

std::string names_of(const net::Headers& headers) {
  std::vector<std::string> names;
  names.reserve(headers.size());
  for (const auto& [name, value] : headers) names.push_back(to_lower(name));
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return join(names, ";");
}

/// What a request says of its own signature.
struct Claim {
  std::string algorithm;
  /// `KEY/DAY/REGION/SERVICE/aws4_request`
  std::string credential;
  std::string signed_headers;
  std::string signature;
  std::string timestamp;
  /// Only if it is presigned.
  std::optional<std::string> lifetime;
};

std::optional<Claim> read_claim(const net::HttpRequest& request) {
  const auto value = [](const net::Headers& fields, std::string_view name) {
    return std::string(net::find_header(fields, name).value_or(""));
  };
  if (const std::optional<std::string_view> header = net::find_header(request.headers, "Authorization")) {
    const std::string_view scheme = header->substr(0, header->find(' '));
    net::Headers parts;
    for (const std::string_view part : split(header->substr(scheme.size()), ',')) {
      parts.emplace_back(trim(part.substr(0, part.find('='))), trim(part.substr(part.find('=') + 1)));
    }
    return Claim{std::string(scheme), value(parts, "Credential"), value(parts, "SignedHeaders"),
                 value(parts, "Signature"), value(request.headers, "X-Amz-Date")};
  }
  const net::FormFields query = query_fields(request);
  if (!net::find_header(query, "X-Amz-Signature")) return std::nullopt;
  return Claim{value(query, "X-Amz-Algorithm"), value(query, "X-Amz-Credential"), value(query, "X-Amz-SignedHeaders"),
               value(query, "X-Amz-Signature"), value(query, "X-Amz-Date"),       value(query, "X-Amz-Expires")};
}

std::optional<std::string_view> find_missing_part(const Claim& claim, const net::HttpRequest& request) {
  if (claim.algorithm != algorithm) return "the algorithm AWS4-HMAC-SHA256";
  if (split(claim.credential, '/').size() != 5) return "a credential of the form KEY/DAY/REGION/SERVICE/aws4_request";
  if (claim.signature.empty()) return "a signature";
  if (!parse_timestamp(claim.timestamp)) return "an X-Amz-Date of the form YYYYMMDDTHHMMSSZ";
  const std::vector<std::string_view> names = split(claim.signed_headers, ';');
  const auto is_signed = [&names](std::string_view name) { return std::count(names.begin(), names.end(), name) == 1; };
  // Each name is a pass over the headers, and a copy of one.
  if (names.size() > 64) return "at most 64 signed headers";
  if (!is_signed("host")) return "Host among its signed headers";
  if (net::find_header(request.headers, "X-Amz-Target") && !is_signed("x-amz-target")) {
    return "X-Amz-Target among its signed headers";
  }
  if (claim.lifetime) {
    const Seconds lifetime(parse_number<int>(*claim.lifetime).value_or(0));
    if (lifetime < 1s || lifetime > longest_presigned_lifetime) return "an X-Amz-Expires from 1 to 604800";
  }
  return std::nullopt;
}

std::optional<std::string> find_time_problem(const Claim& claim, WallTime now) {
  const WallTime signed_at = *parse_timestamp(claim.timestamp);
  const Seconds lifetime = claim.lifetime ? Seconds(*parse_number<int>(*claim.lifetime)) : allowed_skew;
  if (signed_at < now - lifetime) {
    return fmt::format("Signature expired: {} is now earlier than {}.", claim.timestamp,
                       format_timestamp(now - lifetime));
  }
  if (signed_at > now + allowed_skew) {
    return fmt::format("Signature not yet current: {} is still later than {}.", claim.timestamp,
                       format_timestamp(now + allowed_skew));
  }
  return std::nullopt;
}

}  // namespace

std::string Signer::signature(std::string_view secret, std::string_view scope, std::string_view timestamp,
                              std::string_view canonical_request) {
  if (scope != key_scope_ || !equal_secrets(secret, key_secret_)) {
    key_secret_ = secret;
    key_scope_ = scope;
    key_ = "AWS4" + key_secret_;
    for (const std::string_view part : split(scope, '/')) key_ = hmac_sha256(key_, part);
  }
  return to_hex(
      hmac_sha256(key_, fmt::format("{}\n{}\n{}\n{}", algorithm, timestamp, scope, to_hex(sha256(canonical_request)))));
}

void Signer::sign(net::HttpRequest& request, const Credentials& credentials, Scope scope, WallTime now) {
  std::erase_if(request.headers, [](const auto& header) {
    return header.first == "Authorization" || header.first == "X-Amz-Date" || header.first == "X-Amz-Security-Token" ||
           header.first == "X-Amz-Content-SHA256";
  });
  const std::string timestamp = format_timestamp(now);
  const std::string payload = payload_hash(request, scope.service, false);
  request.headers.emplace_back("X-Amz-Date", timestamp);
  if (!credentials.session_token.empty())
    request.headers.emplace_back("X-Amz-Security-Token", credentials.session_token);
  if (scope.service == "s3") request.headers.emplace_back("X-Amz-Content-SHA256", payload);

  const std::string names = names_of(request.headers);
  const std::string full_scope = format_scope(timestamp, scope);
  const std::string canonical = canonical_request(request, scope.service, names, payload);
  request.headers.emplace_back(
      "Authorization",
      fmt::format("{} Credential={}/{}, SignedHeaders={}, Signature={}", algorithm, credentials.access_key_id,
                  full_scope, names, signature(credentials.secret_access_key, full_scope, timestamp, canonical)));
}

void Signer::presign(net::HttpRequest& request, const Credentials& credentials, Scope scope, WallTime now,
                     Seconds lifetime) {
  const std::string timestamp = format_timestamp(now);
  const std::string names = names_of(request.headers);
  const std::string full_scope = format_scope(timestamp, scope);
  net::FormFields fields{{"X-Amz-Algorithm", std::string(algorithm)},
                         {"X-Amz-Credential", credentials.access_key_id + "/" + full_scope},
                         {"X-Amz-Date", timestamp},
                         {"X-Amz-Expires", std::to_string(lifetime.count())},
                         {"X-Amz-SignedHeaders", names}};
  if (!credentials.session_token.empty()) fields.emplace_back("X-Amz-Security-Token", credentials.session_token);
  request.target += (request.target.contains('?') ? "&" : "?") + net::encode_form(fields);
  const std::string canonical =
      canonical_request(request, scope.service, names, payload_hash(request, scope.service, true));
  request.target += "&X-Amz-Signature=" + signature(credentials.secret_access_key, full_scope, timestamp, canonical);
}

std::optional<SignatureFault> Signer::verify(const net::HttpRequest& request, std::string_view service,
                                             const SecretLookup& secret_of, WallTime now) {
  const std::optional<Claim> claim = read_claim(request);
  if (!claim) return SignatureFault{"MissingAuthenticationToken", "The request is not signed."};
  if (const std::optional<std::string_view> missing = find_missing_part(*claim, request)) {
    return SignatureFault{"IncompleteSignature", fmt::format("The request must have {}.", *missing)};
  }
  const std::vector<std::string_view> parts = split(claim->credential, '/');
  const std::optional<std::string> secret = secret_of(parts[0]);
  if (!secret) return SignatureFault{"InvalidClientTokenId", "The security token included in the request is invalid."};

  const auto mismatch = [](std::string message) { return SignatureFault{"SignatureDoesNotMatch", std::move(message)}; };
  if (std::optional<std::string> problem = find_time_problem(*claim, now)) return mismatch(std::move(*problem));
  const std::string scope = format_scope(claim->timestamp, {parts[2], service});
  if (claim->credential.substr(parts[0].size() + 1) != scope) {
    return mismatch(
        fmt::format("Credential should be scoped to the day of X-Amz-Date and to the service '{}'.", service));
  }
  const std::string canonical = canonical_request(request, service, claim->signed_headers,
                                                  payload_hash(request, service, claim->lifetime.has_value()));
  if (equal_secrets(claim->signature, signature(*secret, scope, claim->timestamp, canonical))) return std::nullopt;
  return mismatch(
      "The request signature we calculated does not match the signature you provided. Check your secret access key.");
}

}  // namespace millrace::aws
