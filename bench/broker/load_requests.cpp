#include "broker/load_requests.hpp"

#include <deque>

#include <fmt/core.h>

#include "base/json_writer.hpp"
#include "base/random.hpp"
#include "net/url.hpp"

namespace millrace::bench {
namespace {

/// JSON, as most real bodies are: one character in nine needs escaping.
std::string sample_body(std::size_t bytes) {
  std::string body = "{";
  for (int field = 0; body.size() + 64 < bytes; ++field) {
    body += fmt::format(R"("field_{:04}":"some ordinary text {}",)", field % 10'000, field % 10);
  }
  body += R"("rest":")";
  body.resize(bytes - 2, 'x');
  return body + "\"}";
}

}  // namespace

Requests::Requests(Workload workload)
    : workload_(std::move(workload)),
      body_(encode(sample_body(workload_.body_bytes))),
      run_id_(secret_token().substr(0, 8)) {}

void Requests::prepare_send(net::HttpRequest& request) {
  if (!request.body.empty() && workload_.groups == 0) return;
  std::deque<std::string> ids;
  std::vector<Members> entries(workload_.batch, {{"MessageBody", body_}});
  for (Members& entry : entries) {
    if (workload_.groups == 0) break;
    entry.emplace_back("MessageGroupId", ids.emplace_back(encode(std::to_string(sent_ % workload_.groups))));
    entry.emplace_back("MessageDeduplicationId", ids.emplace_back(encode(run_id_ + std::to_string(sent_++))));
  }
  request = request_for_entries("SendMessage", entries);
}

net::HttpRequest Requests::receive() const {
  net::HttpRequest receive = request("ReceiveMessage");
  add(receive.body, "", {{"MaxNumberOfMessages", std::to_string(workload_.batch)}, {"WaitTimeSeconds", "1"}});
  if (!workload_.query) receive.body += '}';
  return receive;
}

net::HttpRequest Requests::remove(const std::vector<std::string_view>& handles) const {
  std::deque<std::string> encoded;
  std::vector<Members> entries;
  entries.reserve(handles.size());
  for (const std::string_view handle : handles) {
    entries.push_back({{"ReceiptHandle", encoded.emplace_back(encode(handle))}});
  }
  return request_for_entries("DeleteMessage", entries);
}

std::vector<std::string_view> Requests::handles_in(std::string_view reply) const {
  const std::string_view marker = workload_.query ? "ReceiptHandle>" : R"(ReceiptHandle":")";
  std::vector<std::string_view> handles;
  for (std::size_t start = reply.find(marker); start != std::string_view::npos; start = reply.find(marker)) {
    reply.remove_prefix(start + marker.size());
    handles.push_back(reply.substr(0, reply.find(workload_.query ? '<' : '"')));
    reply.remove_prefix(std::min(reply.size(), handles.back().size() + marker.size()));
  }
  return handles;
}

net::HttpRequest Requests::request(std::string_view action) const {
  const std::string url = encode(workload_.queue_url);
  if (workload_.query) {
    return {"POST",
            "/",
            {{"Content-Type", "application/x-www-form-urlencoded"}},
            fmt::format("Action={}&Version=2012-11-05&QueueUrl={}", action, url)};
  }
  return {"POST",
          "/",
          {{"Content-Type", "application/x-amz-json-1.0"}, {"X-Amz-Target", fmt::format("AmazonSQS.{}", action)}},
          R"({"QueueUrl":)" + url};
}

void Requests::add(std::string& body, std::string_view prefix, const Members& members) const {
  for (const auto& [name, value] : members) {
    if (workload_.query) {
      body.append("&").append(prefix).append(name).append("=").append(value);
    } else {
      body.append(",\"").append(name).append("\":").append(value);
    }
  }
}

net::HttpRequest Requests::request_for_entries(std::string action, const std::vector<Members>& entries) const {
  const bool single = workload_.batch == 1;
  if (!single) action += "Batch";
  net::HttpRequest result = request(action);
  std::string& body = result.body;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (single) {
      add(body, "", entries[index]);
    } else if (workload_.query) {
      const std::string prefix = fmt::format("{}RequestEntry.{}.", action, index + 1);
      add(body, prefix, {{"Id", std::to_string(index)}});
      add(body, prefix, entries[index]);
    } else {
      body.append(index == 0 ? R"(,"Entries":[)" : "},").append(R"({"Id":")").append(std::to_string(index)) += '"';
      add(body, "", entries[index]);
    }
  }
  if (!workload_.query) body += single ? "}" : "}]}";
  return result;
}

std::string Requests::encode(std::string_view text) const {
  return workload_.query ? net::percent_encode(text) : json_quoted(text);
}

}  // namespace millrace::bench
