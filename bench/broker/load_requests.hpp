#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "net/http.hpp"

namespace millrace::bench {

struct Workload {
  std::string queue_url;
  bool query = false;
  /// 1 uses the single-message actions.
  int batch = 10;
  std::size_t body_bytes = 1024;
  /// Of a FIFO queue; 0 for a standard one.
  int groups = 0;
};

/// Builds requests and picks replies apart as plain text, so that the generator leaves the CPU to the server.
class Requests {
 public:
  explicit Requests(Workload workload);

  /// Leaves a request that it has filled as it is, unless each message needs ids of its own.
  void prepare_send(net::HttpRequest& request);
  net::HttpRequest receive() const;
  net::HttpRequest remove(const std::vector<std::string_view>& handles) const;

  std::vector<std::string_view> handles_in(std::string_view reply) const;

 private:
  /// Names, and values that are encoded already.
  using Members = std::vector<std::pair<std::string_view, std::string_view>>;

  net::HttpRequest request(std::string_view action) const;
  void add(std::string& body, std::string_view prefix, const Members& members) const;
  net::HttpRequest request_for_entries(std::string action, const std::vector<Members>& entries) const;
  std::string encode(std::string_view text) const;

  Workload workload_;
  std::string body_;
  std::string run_id_;
  std::uint64_t sent_ = 0;
};

}  // namespace millrace::bench
