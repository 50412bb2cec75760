#include "halolab/measure/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halolab {

TextTable::TextTable(const std::vector<std::string>& titles) : rows_(1) {
  for (const std::string& title : titles) {
    to_left_.push_back(title.starts_with('<'));
    rows_.front().push_back(title.substr(to_left_.back() ? 1 : 0));
  }
}

std::string TextTable::text() const {
  std::vector<std::size_t> widths(to_left_.size());
  const auto cells_in_columns = [&](const std::vector<std::string>& row) {
    return row.size() < widths.size() ? row.size() - 1 : widths.size();
  };
  for (const auto& row : rows_) {
    for (std::size_t n = 0; n < cells_in_columns(row); ++n) {
      widths[n] = std::max(widths[n], row[n].size());
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t n = 0; n < row.size(); ++n) {
      const bool to_left = to_left_[n] || n >= cells_in_columns(row);
      line += to_left ? fmt::format("  {:<{}}", row[n], widths[n])
                      : fmt::format("  {:>{}}", row[n], widths[n]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace halolab
