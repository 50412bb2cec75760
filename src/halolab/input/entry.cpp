#include "halolab/input/entry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "halolab/input/document.hpp"
#include "halolab/input/expression.hpp"
#include "halolab/input/spelling.hpp"

namespace halolab {
namespace {

std::string described(const toml::node& node) {
  if (const auto* text = node.as_string()) return in_quotes(text->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* array = node.as_array()) return fmt::format("an array of {}", array->size());
  if (node.is_table()) return "a table";
  std::ostringstream text;
  text << toml::toml_formatter(node);
  return text.str();
}

}  // namespace

Entry::Entry(toml::table& root, const std::string& file, const Constants& constants)
    : root_(&root), node_(&root), place_(file), file_(&file), constants_(&constants) {}

Entry Entry::child(toml::node* node, std::string path) const {
  Entry entry = *this;
  entry.node_ = node;
  entry.path_ = std::move(path);
  if (node != nullptr && node->source().path) {
    const toml::source_region& source = node->source();
    entry.place_ = *source.path == override_source
                       ? std::string(override_source)
                       : fmt::format("{}:{}", *file_, source.begin.line);
  }
  return entry;
}

Entry Entry::operator[](std::string_view key) const {
  const bool plain = !key.empty() && in_quotes(key).size() == key.size() + 2;
  return child(is_table() ? node_->as_table()->get(key) : nullptr,
               (path_.empty() ? "" : path_ + ".") + (plain ? std::string(key) : in_quotes(key)));
}

std::vector<std::string> Entry::keys() const {
  std::vector<std::string> found;
  if (node_ == nullptr) return found;
  if (!is_table()) expect("a table");
  for (const auto& item : *node_->as_table()) found.emplace_back(item.first.str());
  return found;
}

std::vector<Entry> Entry::elements(std::string_view example, std::size_t count) const {
  if (!is_array() || (count != 0 && node_->as_array()->size() != count)) {
    expect(fmt::format("an array such as {}", example));
  }
  std::vector<Entry> found;
  for (toml::node& element : *node_->as_array()) found.push_back(child(&element, path_));
  return found;
}

bool Entry::is_word(std::string_view word) const { return is_text() && normalised(text()) == word; }

std::string Entry::text() const {
  if (!is_text()) expect("text in quotes");
  return node_->as_string()->get();
}

std::vector<std::string> Entry::data_names() const {
  std::vector<std::string> names;
  if (const auto* data = root_->get_as<toml::table>("data")) {
    for (const auto& item : *data) names.emplace_back(item.first.str());
  }
  return names;
}

double Entry::real(std::string_view wanted) const {
  double value = NAN;
  if (is_text()) {
    try {
      Expression expression(text(), *constants_, data_names());
      if (!expression.data().empty()) {
        throw Error(Fault::input, fmt::format("data.{} has a value in each cell, so only a field "
                                              "can use it",
                                              expression.data().front()));
      }
      if (expression.is_constant()) value = expression(0.0, 0.0);
    } catch (const Error& error) {
      refuse(fmt::format("must be {}; {}", wanted, error.what()));
    }
  } else if (node_ != nullptr && node_->is_integer()) {
    value = static_cast<double>(node_->as_integer()->get());
  } else if (node_ != nullptr && node_->is_floating_point()) {
    value = node_->as_floating_point()->get();
  }
  if (!std::isfinite(value)) expect(wanted);
  return value;
}

std::int64_t Entry::integer(std::int64_t low, std::int64_t high, std::string_view otherwise) const {
  const auto wanted = fmt::format("a whole number from {} to {}{}", low, high, otherwise);
  const double value = real(wanted);
  if (value != std::floor(value) || value < static_cast<double>(low) ||
      value > static_cast<double>(high)) {
    expect(wanted);
  }
  return static_cast<std::int64_t>(value);
}

std::optional<std::int64_t> Entry::integer_or_auto(std::int64_t low, std::int64_t high) const {
  if (is_word("auto")) return std::nullopt;
  return integer(low, high, R"(, or "auto")");
}

std::optional<bool> Entry::boolean_or_auto() const {
  if (node_ != nullptr && node_->is_boolean()) return node_->value<bool>();
  if (is_word("true") || is_word("false")) return is_word("true");
  if (!is_word("auto")) expect(R"(true, false or "auto")");
  return std::nullopt;
}

std::size_t Entry::choice(const std::vector<std::string>& choices) const {
  const std::string word = is_text() ? normalised(text()) : "";
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end()) {
    refuse(fmt::format("cannot be {}; {}", described(*node_), suggestion(word, choices)));
  }
  return found - choices.begin();
}

void Entry::set(std::string_view key, const std::string& text) const {
  node_->as_table()->insert_or_assign(key, text);
}

void Entry::set(std::string_view key, double first, double second) const {
  node_->as_table()->insert_or_assign(key, toml::array{first, second});
}

void Entry::erase(std::string_view key) const { node_->as_table()->erase(key); }

std::string Entry::origin() const { return file_->empty() ? path_ : place_ + ": " + path_; }

void Entry::enforce(const std::optional<ValidationError>& error) const {
  if (!error) return;
  Entry at_fault = *this;
  std::istringstream inner_keys(error->key.substr(path_.size()));
  for (std::string key; std::getline(inner_keys, key, '.');) {
    if (!key.empty()) at_fault = at_fault[key];
  }
  at_fault.refuse(error->reason);
}

void Entry::refuse(std::string_view reason) const {
  throw Error(Fault::input, fmt::format("{}: {}", origin(), reason));
}

void Entry::expect(std::string_view wanted) const {
  if (node_ == nullptr) refuse(fmt::format("is missing; it must be {}", wanted));
  refuse(fmt::format("must be {}, not {}", wanted, described(*node_)));
}

}  // namespace halolab
