#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

#include "bench/acceptance.hpp"
#include "job/text.hpp"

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

// A bare median will do for a ratio.
Estimate estimate_in(const nlohmann::json& seconds) {
  const double median = seconds.at("median").get<double>();
  return {median, std::min(median, seconds.value("low", median)),
          std::max(median, seconds.value("high", median)), seconds.value("samples", 0)};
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
    quick_ = report.value("quick", false);
    for (const auto& row : report.at("results")) {
      const Estimate seconds = estimate_in(row.at("seconds"));
      if (seconds.median > 0) times_[row.at("name").get<std::string>()] = seconds;
    }
  } catch (const nlohmann::json::parse_error& error) {
    refuse_baseline(file, fmt::format("this is not JSON at byte {}; {}", error.byte, wanted));
  } catch (const nlohmann::json::exception&) {
    refuse_baseline(file, "this is not a benchmark's report; " + wanted);
  }
}

std::optional<std::string> Baseline::mismatch(int ranks, bool quick) const {
  if (ranks == ranks_ && quick == quick_) return std::nullopt;
  const auto how = [](int its_ranks, bool is_quick) {
    return fmt::format("on {} {} --quick", app::counted(its_ranks, "rank"),
                       is_quick ? "with" : "without");
  };
  return fmt::format(
      "the baseline was made {} and this run is {}, so their times may differ for that alone",
      how(ranks_, quick_), how(ranks, quick));
}

std::string Baseline::compare(Findings& findings) const {
  int compared = 0;
  double logarithms = 0.0;
  for_each_point(findings, [&](const Table& table, const Series& series, Point& point) {
    const auto earlier = times_.find(name_of(table, series, point));
    if (earlier == times_.end()) return;
    point.baseline_ratio = point.seconds.slowest.median / earlier->second.median;
    logarithms += std::log(*point.baseline_ratio);
    ++compared;
  });
  if (compared == 0) return "The baseline has none of these measurements.";
  return fmt::format(
      "In brackets: the time over the baseline's; below 1 is faster. The geometric mean of all {} "
      "is {:.2f}.",
      compared, std::exp(logarithms / compared));
}

}  // namespace halolab::bench
