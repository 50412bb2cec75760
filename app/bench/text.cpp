#include "bench/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "halolab/measure/units.hpp"
#include "job/text.hpp"

namespace halolab::app {
namespace {

std::string marked_seconds(double seconds, bool noisy) {
  return (noisy ? "~" : "") + format_seconds(seconds);
}

std::string cell_of(const bench::Point& point) {
  const std::string time =
      marked_seconds(point.seconds.slowest.median, point.seconds.slowest.noisy());
  return point.baseline_ratio ? fmt::format("{} ({:.2f})", time, *point.baseline_ratio) : time;
}

// Without the labels that the whole table shares, which its title tells.
std::string short_name(const bench::Table& table, const bench::Series& series) {
  bench::Json labels = bench::Json::object();
  for (const auto& label : series.labels.items()) {
    const auto differs = [&](const bench::Series& other) {
      return other.labels.value(label.key(), bench::Json()) != label.value();
    };
    if (std::any_of(table.series.begin(), table.series.end(), differs)) {
      labels[label.key()] = label.value();
    }
  }
  return labels.empty() ? "wall" : bench::name_of({labels});
}

// The values of x, which a series may stop short of, and an untitled column for remarks.
std::vector<std::string> column_titles(const bench::Table& table) {
  std::vector<std::string> titles{"<" + table.x_key};
  for (const bench::Series& series : table.series) {
    for (std::size_t n = titles.size() - 1; n < series.points.size(); ++n) {
      titles.push_back(std::to_string(series.points[n].x));
    }
  }
  titles.emplace_back("<");
  return titles;
}

std::string table_text(const bench::Table& table) {
  const std::vector<std::string> titles = column_titles(table);
  TextTable layout(titles);
  const auto add = [&](std::vector<std::string> cells, const std::string& remark) {
    cells.resize(titles.size());
    cells.back() = remark;
    layout.add(std::move(cells));
  };
  for (const bench::Series& series : table.series) {
    std::vector<std::string> times{short_name(table, series)};
    for (const bench::Point& point : series.points) times.push_back(cell_of(point));
    add(times, series.remark);

    for (const auto& [key, name] : {std::pair{"process_cpu_seconds", "process CPU"},
                                    std::pair{"main_thread_cpu_seconds", "main thread CPU"}}) {
      std::vector<std::string> cpu{name};
      for (const bench::Point& point : series.points) {
        if (point.figures.contains(key)) cpu.push_back(format_seconds(point.figures[key]));
      }
      if (cpu.size() > 1) add(cpu, "");
    }
  }
  return table.title + '\n' + layout.text();
}

std::string fastest_text(const bench::Json& patterns) {
  TextTable layout(
      {"<pattern", "small", "<mode and packing", "time", "large", "<mode and packing", "time"});
  for (const bench::Json& pattern : patterns) {
    const bench::Json& small = pattern.at("small");
    std::vector cells{fmt::format("{}, halo {}", small.at("direction").get<std::string>(),
                                  small.at("halo").get<int>())};
    for (const bench::Json& row : {small, pattern.at("large")}) {
      const int tied = row.at("tied");
      cells.push_back(bytes_text(row.at("bytes")));
      cells.push_back(fmt::format("{} {}{}", row.at("mode").get<std::string>(),
                                  row.at("packing").get<std::string>(),
                                  tied > 0 ? fmt::format(" +{}", tied) : ""));
      cells.push_back(
          marked_seconds(row.at("seconds").at("median"), row.at("seconds").at("noisy")));
    }
    layout.add(std::move(cells));
  }
  return "The fastest exchange of small and of large messages; +N: so many others may be as "
         "fast\n" +
         layout.text();
}

}  // namespace

std::string bench_text(const bench::Findings& findings, bool with_details) {
  std::string text;
  for (const std::string& remark : findings.remarks) text += remark + '\n';
  if (!text.empty()) text += '\n';
  if (findings.keys.contains("fastest")) text += fastest_text(findings.keys["fastest"]) + "\n\n";

  int left_out = 0;
  for (const bench::Table& table : findings.tables) {
    if (table.detail && !with_details) {
      ++left_out;
    } else {
      text += table_text(table) + "\n\n";
    }
  }
  if (left_out > 0) {
    text += fmt::format("--all-tables prints {}; a --json report has all their times.\n",
                        counted(left_out, "more table"));
  }
  return text + fmt::format(
                    "Times are medians of the slowest rank. ~: too noisy to trust, or fewer than "
                    "{} samples.",
                    fewest_trusted_samples);
}

std::string baseline_text(const bench::Findings& findings) {
  int compared = 0;
  double logarithms = 0.0;
  for (const bench::Table& table : findings.tables) {
    for (const bench::Series& series : table.series) {
      for (const bench::Point& point : series.points) {
        if (!point.baseline_ratio) continue;
        logarithms += std::log(*point.baseline_ratio);
        ++compared;
      }
    }
  }
  if (compared == 0) return "The baseline has none of these measurements.";
  return fmt::format(
      "In brackets: the time over the baseline's; below 1 is faster. The geometric mean of all {} "
      "is {:.2f}.",
      compared, std::exp(logarithms / compared));
}

std::string acceptance_text(const bench::Acceptance& acceptance) {
  constexpr std::size_t most_named = 5;
  const std::vector<bench::SlowRow>& slow = acceptance.too_slow;
  std::string text = fmt::format(
      "{} of {} {}, beyond doubt, more than {} times as long as in the baseline",
      slow.empty() ? "None" : std::to_string(slow.size()), counted(acceptance.judged, "judged row"),
      slow.size() > 1 ? "take" : "takes", acceptance.max_ratio);
  if (slow.empty()) return text + '.';
  text += ':';
  for (std::size_t n = 0; n < std::min(slow.size(), most_named); ++n) {
    text += fmt::format("\n  {}: {:.2f} times", slow[n].name, slow[n].ratio);
  }
  if (slow.size() > most_named) {
    text += fmt::format("\n  and {} more, which a --json report names", slow.size() - most_named);
  }
  return text;
}

}  // namespace halolab::app
