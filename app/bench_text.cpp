#include "bench_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "halolab/measure/units.hpp"
#include "text.hpp"

namespace halolab::app {
namespace {

std::string cell_of(const bench::Point& point) {
  const Estimate& seconds = point.seconds.slowest;
  const std::string time = (seconds.noisy() ? "~" : "") + format_seconds(seconds.median);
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

}  // namespace

std::string bench_text(const bench::Findings& findings) {
  std::string text;
  for (const bench::Table& table : findings.tables) text += table_text(table) + "\n\n";
  for (const std::string& remark : findings.remarks) text += remark + "\n";
  return text + "Times are medians of the slowest rank; ~ marks one that is too noisy to trust.";
}

}  // namespace halolab::app
