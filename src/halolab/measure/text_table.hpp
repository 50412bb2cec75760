#pragma once

#include <string>
#include <utility>
#include <vector>

namespace halolab {

// Columns as wide as their contents. A row may stop short, and its last cell then runs on.
class TextTable {
 public:
  // A title that starts with '<' has its column aligned to the left.
  explicit TextTable(const std::vector<std::string>& titles);

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  // Indented, and without a last newline.
  std::string text() const;

 private:
  std::vector<bool> to_left_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace halolab
