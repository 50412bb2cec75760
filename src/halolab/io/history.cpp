#include "halolab/io/history.hpp"

#include <hdf5_hl.h>

#include <cstdint>

#include "halolab/error.hpp"
#include "halolab/io/hdf5_data.hpp"

namespace halolab::io {
namespace {

template <class Stored, class Member>
std::vector<Stored> column(const std::vector<Check>& history, Member Check::*member) {
  std::vector<Stored> values;
  values.reserve(history.size());
  for (const Check& check : history) values.push_back(check.*member);
  return values;
}

}  // namespace

void write_history(const hdf5::File& file, const std::vector<Check>& history) {
  const hdf5::Group group = hdf5::create_group(file.get(), "history");
  const hdf5::Dataset iteration =
      hdf5::write_array(group.get(), "iteration", column<std::int64_t>(history, &Check::iteration));
  hdf5::check(H5DSset_scale(iteration.get(), "iteration"));
  const auto write = [&](const char* name, const auto& values) {
    const hdf5::Dataset dataset = hdf5::write_array(group.get(), name, values);
    hdf5::check(H5DSattach_scale(dataset.get(), iteration.get(), 0));
  };
  write("residual", column<double>(history, &Check::residual));
  write("i", column<std::int64_t>(history, &Check::i));
  write("j", column<std::int64_t>(history, &Check::j));
}

std::vector<Check> read_history(const hdf5::File& file) {
  using Integers = std::vector<std::int64_t>;
  const auto iteration = hdf5::read_array<Integers>(file.get(), "history/iteration");
  const auto residual = hdf5::read_array<std::vector<double>>(file.get(), "history/residual");
  const auto i = hdf5::read_array<Integers>(file.get(), "history/i");
  const auto j = hdf5::read_array<Integers>(file.get(), "history/j");
  std::vector<Check> history(iteration.size());
  if (residual.size() != history.size() || i.size() != history.size() ||
      j.size() != history.size()) {
    throw Error(Fault::input, "the columns of its history differ in length");
  }
  for (std::size_t n = 0; n < history.size(); ++n) {
    history[n] = {iteration[n], residual[n], static_cast<int>(i[n]), static_cast<int>(j[n])};
  }
  return history;
}

}  // namespace halolab::io
