#include "halolab/input/data_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>

#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view what;
  std::string command;  // takes the file, and then the one to make
  std::string_view datasets = R"(dataset = "/data")";
};

// Mode "x" never overwrites a file.
std::string python_saving(std::string_view modules, std::string_view arrays) {
  return fmt::format(
      R"(python3 -c 'import sys, h5py, {}; arrays = {}; h5py.File(sys.argv[2], "x").update(arrays)')",
      modules, arrays);
}

std::string python_saving_one(std::string_view modules, std::string_view array) {
  return python_saving(modules, fmt::format("dict(data={})", array));
}

bool is_image(std::string_view head) {
  constexpr std::array signatures{"\x89PNG"sv, "\xff\xd8\xff"sv, "II*\0"sv,
                                  "MM\0*"sv,   "GIF8"sv,         "BM"sv};
  return std::any_of(signatures.begin(), signatures.end(),
                     [head](std::string_view signature) { return head.starts_with(signature); });
}

bool has_outside_comments(std::string_view text, char wanted) {
  bool in_comment = false;
  return std::any_of(text.begin(), text.end(), [&](char c) {
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    return c == wanted && !in_comment;
  });
}

bool is_text(std::string_view head) {
  return !head.empty() && head.find('\0') == std::string_view::npos;
}

std::optional<Format> format_of(std::string_view head, const std::string& extension) {
  constexpr std::string_view by_name = "the variable's name as the dataset";
  if (head.starts_with("\x93NUMPY")) {
    return Format{"a NumPy array", python_saving_one("numpy", "numpy.load(sys.argv[1])")};
  }
  if (head.starts_with("PK") && extension == ".npz") {
    return Format{"a NumPy archive", python_saving("numpy", "numpy.load(sys.argv[1])"), by_name};
  }
  if (head.starts_with("CDF")) return Format{"NetCDF-3", "nccopy -k nc4", by_name};
  if (head.starts_with("MATLAB 5.0")) {
    return Format{"a MATLAB file older than -v7.3",
                  python_saving("scipy.io",
                                "{k: v for k, v in scipy.io.loadmat(sys.argv[1]).items() "
                                R"(if k[0] != "_" and v.dtype.kind in "fiu"})"),
                  by_name};
  }
  if (is_image(head)) {
    return Format{"an image",
                  python_saving_one("numpy, PIL.Image",
                                    R"(numpy.flipud(PIL.Image.open(sys.argv[1]).convert("F")))")};
  }
  const std::array tables{".csv", ".tsv", ".txt", ".dat"};
  if (is_text(head) && std::find(tables.begin(), tables.end(), extension) != tables.end()) {
    const auto has = [head](char c) { return has_outside_comments(head, c); };
    const char* delimiter = has(';') ? R"(";")" : has(',') ? R"(",")" : "None";
    return Format{"a table of text",
                  python_saving_one("numpy", fmt::format("numpy.loadtxt(sys.argv[1], delimiter={}, "
                                                         R"(encoding="utf-8-sig"))",
                                                         delimiter)),
                  R"(dataset = "/data"; its first line is the bottom row)"};
  }
  return std::nullopt;
}

// One word for a shell, which no program takes for a flag.
std::string shell_word(const std::string& path) {
  std::string word = path.starts_with('-') ? "'./" : "'";
  for (const char c : path) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

}  // namespace

std::optional<std::string> conversion_advice(const std::filesystem::path& file) {
  if (std::error_code absent; !is_regular_file(file, absent)) return std::nullopt;
  std::string head(1024, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  const std::optional<Format> format = format_of(head, normalised(file.extension().string()));
  if (!format) return std::nullopt;
  return fmt::format(
      "it is {}, not HDF5 or NetCDF-4. Convert it, and give the new file with {}:\n"
      "  {} {} {}",
      format->what, format->datasets, format->command, shell_word(file.string()),
      shell_word(file.string() + ".h5"));
}

}  // namespace halolab
