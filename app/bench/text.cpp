#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "bench/bench.hpp"
#include "halolab/measure/units.hpp"
#include "job/text.hpp"

namespace halolab::bench {
namespace {

std::string marked_seconds(double seconds, bool noisy) {
  return (noisy ? "~" : "") + format_seconds(seconds);
}

std::string cell_of(const Point& point) {
  const std::string time =
      marked_seconds(point.seconds.slowest.median, point.seconds.slowest.noisy());
  return point.baseline_ratio ? fmt::format("{} ({:.2f})", time, *point.baseline_ratio) : time;
}

// Without the labels that the whole table shares, which its title tells.
std::string short_name(const Table& table, const Series& series) {
  Json labels = Json::object();
  for (const auto& label : series.labels.items()) {
    const auto differs = [&](const Series& other) {
      return other.labels.value(label.key(), Json()) != label.value();
    };
    if (std::any_of(table.series.begin(), table.series.end(), differs)) {
      labels[label.key()] = label.value();
    }
  }
  return labels.empty() ? "wall" : name_of({labels});
}

// The values of x, which a series may stop short of, and an untitled column for remarks.
std::vector<std::string> column_titles(const Table& table) {
  std::vector<std::string> titles{"<" + table.x_key};
  for (const Series& series : table.series) {
    for (std::size_t n = titles.size() - 1; n < series.points.size(); ++n) {
      titles.push_back(std::to_string(series.points[n].x));
    }
  }
  titles.emplace_back("<");
  return titles;
}

std::string table_text(const Table& table) {
  const std::vector<std::string> titles = column_titles(table);
  TextTable layout(titles);
  const auto add = [&](std::vector<std::string> cells, const std::string& remark) {
    cells.resize(titles.size());
    cells.back() = remark;
    layout.add(std::move(cells));
  };
  for (const Series& series : table.series) {
    std::vector<std::string> times{short_name(table, series)};
    for (const Point& point : series.points) times.push_back(cell_of(point));
    add(times, series.remark);

    for (const auto& [key, name] : {std::pair{"process_cpu_seconds", "process CPU"},
                                    std::pair{"main_thread_cpu_seconds", "main thread CPU"}}) {
      std::vector<std::string> cpu{name};
      for (const Point& point : series.points) {
        if (point.figures.contains(key)) cpu.push_back(format_seconds(point.figures[key]));
      }
      if (cpu.size() > 1) add(cpu, "");
    }
  }
  return table.title + '\n' + layout.text();
}

std::string fastest_text(const Json& patterns) {
  TextTable layout(
      {"<pattern", "small", "<mode and packing", "time", "large", "<mode and packing", "time"});
  for (const Json& pattern : patterns) {
    const Json& small = pattern.at("small");
    std::vector cells{fmt::format("{}, halo {}", small.at("direction").get<std::string>(),
                                  small.at("halo").get<int>())};
    for (const Json& row : {small, pattern.at("large")}) {
      const int tied = row.at("tied");
      cells.push_back(app::bytes_text(row.at("bytes")));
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

std::string text_of(const Findings& findings, bool with_details) {
  std::string text;
  for (const std::string& remark : findings.remarks) text += remark + '\n';
  if (!text.empty()) text += '\n';
  if (findings.keys.contains("fastest")) text += fastest_text(findings.keys["fastest"]) + "\n\n";

  int left_out = 0;
  for (const Table& table : findings.tables) {
    if (table.detail && !with_details) {
      ++left_out;
    } else {
      text += table_text(table) + "\n\n";
    }
  }
  if (left_out > 0) {
    text += fmt::format("--all-tables prints {}; a --json report has all their times.\n",
                        app::counted(left_out, "more table"));
  }
  return text + fmt::format(
                    "Times are medians of the slowest rank. ~: too noisy to trust, or fewer than "
                    "{} samples.",
                    fewest_trusted_samples);
}

}  // namespace halolab::bench
