#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halolab/input/config.hpp"
#include "halolab/solver/model/validation.hpp"

namespace halolab {

// One value of an input, perhaps absent. Reading it as the wrong thing throws an Error that names
// the file, the line and the key.
class Entry {
 public:
  // The whole input, whose `file` may be empty. Numbers written as expressions may use `constants`.
  Entry(toml::table& root, const std::string& file, const Constants& constants);

  explicit operator bool() const { return node_ != nullptr; }
  bool is_table() const { return node_ != nullptr && node_->is_table(); }
  bool is_array() const { return node_ != nullptr && node_->is_array(); }
  bool is_text() const { return node_ != nullptr && node_->is_string(); }
  // Whether the input left it out.
  bool is_default() const { return node_ == nullptr || !node_->source().path; }
  // In any letter case, and with any spaces around it.
  bool is_word(std::string_view word) const;

  Entry operator[](std::string_view key) const;
  std::vector<std::string> keys() const;
  // `example` shows what the array should look like. A `count` of zero allows any length.
  std::vector<Entry> elements(std::string_view example, std::size_t count = 0) const;

  std::string text() const;
  // Finite. `wanted` says what would be right, where that is more than "a number".
  double real(std::string_view wanted = "a number") const;
  // `otherwise` names what else would be right.
  std::int64_t integer(std::int64_t low, std::int64_t high, std::string_view otherwise = "") const;
  // These two are empty for "auto".
  std::optional<std::int64_t> integer_or_auto(std::int64_t low, std::int64_t high) const;
  std::optional<bool> boolean_or_auto() const;
  std::size_t choice(const std::vector<std::string>& choices) const;
  template <Named Enum>
  Enum choice() const {
    const auto all = names(Enum{});
    return static_cast<Enum>(choice({all.begin(), all.end()}));
  }

  // These change what the resolved input says.
  void set(std::string_view key, const std::string& text) const;
  void set(std::string_view key, double first, double second) const;
  void erase(std::string_view key) const;

  const std::string& path() const { return path_; }
  std::string origin() const;
  [[noreturn]] void refuse(std::string_view reason) const;
  // "must be WANTED, not" what it is.
  [[noreturn]] void expect(std::string_view wanted) const;

  // Refuses the entry that the error names, which is this one or lies inside it.
  void enforce(const std::optional<ValidationError>& error) const;

 private:
  Entry child(toml::node* node, std::string path) const;
  std::vector<std::string> data_names() const;

  const toml::table* root_;
  toml::node* node_;
  std::string path_;
  std::string place_;  // "case.toml:12" or "--set"; the parent's for a default
  const std::string* file_;
  const Constants* constants_;
};

}  // namespace halolab
