#pragma once

#include <string>
#include <vector>

#include <prometheus/metric_family.h>

#include "base/histogram.hpp"

namespace millrace::admin {

/// Gathers samples in any order, and writes them in Prometheus's text format.
class Exposition {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  /// A counter if its name ends in `_total`, and else a gauge.
  template <class Number>
  void add(std::string_view name, std::string_view help, Labels labels, Number value) {
    const bool counts = name.ends_with("_total");
    prometheus::ClientMetric& sample =
        sample_of(name, help, counts ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge);
    sample.label = std::move(labels);
    sample.counter.value = sample.gauge.value = static_cast<double>(value);
  }
  void add(std::string_view name, std::string_view help, Labels labels, const Histogram& durations);
  /// A sample for each of `values`, told apart by the label `by`.
  void add_each(std::string_view name, std::string_view help, const Labels& labels, std::string_view by,
                std::initializer_list<std::pair<std::string_view, std::uint64_t>> values);

  std::string text() const;

 private:
  prometheus::ClientMetric& sample_of(std::string_view name, std::string_view help, prometheus::MetricType type);

  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace millrace::admin
