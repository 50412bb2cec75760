#include "halolab/io/sibling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "halolab/io/atomic_file.hpp"

namespace halolab::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_digits = 16;

// The stem is cut short so that the sibling of a long name has a legal name.
fs::path with_tag(const fs::path& target, std::string_view tag) {
  const fs::path real = is_symlink(target) ? real_path(target) : target;
  return real.parent_path() / fmt::format("{}.{}{}", real.stem().string().substr(0, 200), tag,
                                          real.extension().string());
}

}  // namespace

std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

fs::path sibling_of(const fs::path& target, std::string_view owner) {
  return with_tag(target, fmt::format("{:0{}x}", hash_of(owner), hash_digits));
}

std::vector<fs::path> siblings_of(const fs::path& target) {
  const fs::path real = real_path(target);
  const std::size_t tail = hash_digits + real.extension().string().size();
  std::vector<fs::path> siblings;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(real.parent_path(), unreadable)) {
    const std::string name = entry.path().filename();
    if (name.size() < tail) continue;
    const std::string tag = name.substr(name.size() - tail, hash_digits);
    if (tag.find_first_not_of("0123456789abcdef") != std::string::npos) continue;
    const fs::path sibling = with_tag(target, tag);
    if (sibling.filename() == name) siblings.push_back(sibling);
  }
  std::sort(siblings.begin(), siblings.end());
  return siblings;
}

}  // namespace halolab::io
