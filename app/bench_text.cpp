#include "bench_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "halolab/measure/units.hpp"

namespace halolab::app {
namespace {

struct BenchLine {
  std::string name;
  std::vector<std::string> cells{};
  std::string remark{};
};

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

void add_lines(const bench::Table& table, const bench::Series& series,
               std::vector<BenchLine>& lines) {
  BenchLine& times = lines.emplace_back(BenchLine{short_name(table, series), {}, series.remark});
  for (const bench::Point& point : series.points) times.cells.push_back(cell_of(point));

  for (const auto& [key, name] : {std::pair{"process_cpu_seconds", "process CPU"},
                                  std::pair{"main_thread_cpu_seconds", "main thread CPU"}}) {
    BenchLine line{name};
    for (const bench::Point& point : series.points) {
      if (point.figures.contains(key)) line.cells.push_back(format_seconds(point.figures[key]));
    }
    if (!line.cells.empty()) lines.push_back(line);
  }
}

std::string table_text(const bench::Table& table) {
  std::vector<BenchLine> lines{{table.x_key}};
  for (const bench::Series& series : table.series) {
    for (std::size_t n = lines.front().cells.size(); n < series.points.size(); ++n) {
      lines.front().cells.push_back(std::to_string(series.points[n].x));
    }
    add_lines(table, series, lines);
  }
  std::size_t name_width = 0;
  std::size_t cell_width = 0;
  for (const BenchLine& line : lines) {
    name_width = std::max(name_width, line.name.size());
    for (const std::string& cell : line.cells) cell_width = std::max(cell_width, cell.size());
  }
  std::string text = table.title;
  for (const BenchLine& line : lines) {
    text += fmt::format("\n  {:<{}}", line.name, name_width);
    for (const std::string& cell : line.cells) text += fmt::format("  {:>{}}", cell, cell_width);
    if (!line.remark.empty()) text += "   " + line.remark;
  }
  return text;
}

}  // namespace

std::string bench_text(const bench::Findings& findings) {
  std::string text;
  for (const bench::Table& table : findings.tables) text += table_text(table) + "\n\n";
  for (const std::string& remark : findings.remarks) text += remark + "\n";
  return text + "Times are medians of the slowest rank; ~ marks one that is too noisy to trust.";
}

}  // namespace halolab::app
