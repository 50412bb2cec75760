#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/mesh/decomposition.hpp"

// Figures and tables as people read them.
namespace halolab::app {

std::string counted(std::int64_t count, std::string_view noun);  // "1 rank", "2 ranks"
std::string bytes_text(double bytes);                            // "16 KiB"
std::string tiles_text(const Decomposition& decomposition);      // "4x2"

std::string hosts_text(const std::vector<std::string>& names);  // "a, b, c and 5 more"
std::string latency_text(double seconds);                       // says that it is simulated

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

}  // namespace halolab::app
