#include "halolab/input/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "halolab/error.hpp"
#include "halolab/input/document.hpp"
#include "halolab/input/keys.hpp"
#include "halolab/input/tables.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// Stops just past the limit, so that a huge or endless file is refused at once.
std::string read_input(const std::filesystem::path& file) {
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"), close);
  std::string text(max_input_bytes + 1, '\0');
  if (stream) text.resize(std::fread(text.data(), 1, text.size(), stream.get()));
  if (!stream || std::ferror(stream.get()) != 0) {
    throw Error(Fault::input,
                fmt::format("cannot read the input {}: {}", file.string(), std::strerror(errno)));
  }
  return text;
}

// `kind` is the table's path among the input keys.
void refuse_unknown_keys(const Entry& table, const std::string& kind) {
  const std::vector<std::string> known = keys_inside(kind);
  if (known.empty()) return;
  if (!table.is_table()) {
    const bool is_side = kind.starts_with("boundary.") && known.front() == "type";
    table.expect(is_side ? R"(a table such as { type = "neumann", value = 0 })"
                 : kind.ends_with(any_name)
                     ? "a table with a name of your own, as in [" + kind + "]"
                     : "a table");
  }
  const bool has_names = known.front() == any_name;
  for (const std::string& key : table.keys()) {
    if (!has_names && std::find(known.begin(), known.end(), key) == known.end()) {
      table[key].refuse("unknown key; " + advice_on_key(kind, key));
    }
    refuse_unknown_keys(table[key],
                        (kind.empty() ? "" : kind + ".") + (has_names ? known.front() : key));
  }
}

}  // namespace

Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const Overrides& overrides) {
  const std::string file_name = file.string();
  if (text.size() > max_input_bytes) {
    throw Error(Fault::input,
                file_name + ": an input can be at most 1 MiB; put data in HDF5 files");
  }
  toml::table document = parse_document(text, file_name);
  Config config;
  config.file = file;
  const Entry root(document, file_name, config.constants);
  const std::vector<std::string> constants_in_file = root["constants"].keys();
  const std::vector<std::string> data_in_file = root["data"].keys();
  for (const std::string& assignment : overrides) apply_override(document, assignment);

  refuse_unknown_keys(root, "");
  add_defaults(document);
  read_constants(root["constants"], config.constants);
  read_problem(root, config);
  read_run(root, config);
  read_workload(root, config);
  refuse_idle_names(root, "constants", constants_in_file);
  refuse_idle_names(root, "data", data_in_file);
  config.resolved = to_text(document);
  return config;
}

Config load_config(const std::filesystem::path& file, const Overrides& overrides) {
  return parse_config(read_input(file), file, overrides);
}

Config load_config(const mpi::Communicator& comm, const std::filesystem::path& file,
                   const Overrides& overrides) {
  const std::string text = mpi::root_text(comm, [&] { return read_input(file); });
  Config config;
  mpi::agree(comm, [&] { config = parse_config(text, file, overrides); });
  return config;
}

}  // namespace halolab
