#include "halolab/study/bench/baseline.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

namespace halolab::bench {
namespace {

[[noreturn]] void refuse_baseline(const std::filesystem::path& file, const std::string& why) {
  throw Error(Fault::input, fmt::format("--baseline {}: {}", file.string(), why));
}

std::string read_report(const std::filesystem::path& file) {
  constexpr std::size_t largest = std::size_t{64} << 20;
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (stream && text.size() <= largest) {
    stream.read(chunk.data(), chunk.size());
    text.append(chunk.data(), stream.gcount());
  }
  if (text.size() > largest) refuse_baseline(file, "a report can be at most 64 MiB");
  if (!stream.eof()) refuse_baseline(file, std::strerror(errno));
  return text;
}

}  // namespace

Baseline::Baseline(const std::filesystem::path& file, Benchmark benchmark) {
  const std::string wanted =
      fmt::format("it must be what `halolab bench {} --json FILE` wrote", name(benchmark));
  try {
    const auto report = nlohmann::json::parse(read_report(file));
    if (report.at("format_version").get<double>() > 1) {
      refuse_baseline(file, "a newer halolab wrote this, in a format that this one cannot read");
    }
    const auto other = report.at("benchmark").get<std::string>();
    if (other != name(benchmark)) {
      refuse_baseline(file, fmt::format("this is a report of `bench {}`; {}", other, wanted));
    }
    ranks_ = report.at("ranks").get<int>();
    for (const auto& row : report.at("results")) {
      const double median = row.at("seconds").at("median").get<double>();
      if (median > 0) medians_[row.at("name").get<std::string>()] = median;
    }
  } catch (const nlohmann::json::parse_error& error) {
    refuse_baseline(file, fmt::format("this is not JSON at byte {}; {}", error.byte, wanted));
  } catch (const nlohmann::json::exception&) {
    refuse_baseline(file, "this is not a benchmark's report; " + wanted);
  }
}

void Baseline::compare(Findings& findings) const {
  int matched = 0;
  double logarithms = 0.0;
  for (Table& table : findings.tables) {
    for (Series& series : table.series) {
      for (Point& point : series.points) {
        const auto earlier = medians_.find(name_of(table, series, point));
        if (earlier == medians_.end()) continue;
        point.baseline_ratio = point.seconds.slowest.median / earlier->second;
        logarithms += std::log(*point.baseline_ratio);
        ++matched;
      }
    }
  }
  findings.remarks.push_back(
      matched == 0
          ? "The baseline has none of these measurements."
          : fmt::format("In brackets: the time over that of the baseline ({} rank{}), so "
                        "below 1 is faster. The geometric mean of all {} is {:.2f}.",
                        ranks_, ranks_ == 1 ? "" : "s", matched, std::exp(logarithms / matched)));
}

}  // namespace halolab::bench
