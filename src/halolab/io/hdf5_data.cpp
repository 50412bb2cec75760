#include "halolab/io/hdf5_data.hpp"

namespace halolab::hdf5 {

Shape shape_of(const Box& box) {
  return {static_cast<hsize_t>(box.y.size()), static_cast<hsize_t>(box.x.size())};
}

Shape shape_of(const Dataset& dataset) {
  const Space space(H5Dget_space(dataset.get()));
  Shape shape(check(H5Sget_simple_extent_ndims(space.get())));
  check(H5Sget_simple_extent_dims(space.get(), shape.data(), nullptr));
  return shape;
}

Shape chunk_of(const Dataset& dataset) {
  const Properties creation(H5Dget_create_plist(dataset.get()));
  if (H5Pget_layout(creation.get()) != H5D_CHUNKED) return {};
  Shape chunk = shape_of(dataset);
  check(H5Pget_chunk(creation.get(), static_cast<int>(chunk.size()), chunk.data()));
  return chunk;
}

Space make_space(const Shape& shape) {
  return Space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

void select_block(const Space& space, const Shape& start, const Shape& count) {
  check(H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                            nullptr));
}

Space select(const Box& whole, const Box& part) {
  Space space = make_space(shape_of(whole));
  if (part.empty()) {
    check(H5Sselect_none(space.get()));
    return space;
  }
  const Shape start = shape_of(Box{{whole.x.begin, part.x.begin}, {whole.y.begin, part.y.begin}});
  select_block(space, start, shape_of(part));
  return space;
}

Group create_group(hid_t place, const std::string& name) {
  return Group(H5Gcreate2(place, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

std::vector<std::string> members(hid_t place, const std::string& group) {
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  std::vector<std::string> found;
  check(H5Literate_by_name(place, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &found,
                           H5P_DEFAULT));
  return found;
}

Dataset create_dataset(hid_t place, const std::string& name, hid_t type, const Shape& shape) {
  const Properties creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER));
  return Dataset(H5Dcreate2(place, name.c_str(), type, make_space(shape).get(), H5P_DEFAULT,
                            creation.get(), H5P_DEFAULT));
}

Dataset open_dataset(hid_t place, const std::string& name) {
  return Dataset(H5Dopen2(place, name.c_str(), H5P_DEFAULT));
}

void read_tile(const Dataset& dataset, const Box& whole, const HostField& field) {
  if (field.tile().empty()) return;
  check(H5Dread(dataset.get(), H5T_NATIVE_DOUBLE, select(field.storage(), field.tile()).get(),
                select(whole, field.tile()).get(), H5P_DEFAULT, field.data()));
}

void read_block(const Dataset& dataset, const Shape& start, const Shape& count,
                std::vector<double>& values) {
  const Space in_file(H5Dget_space(dataset.get()));
  select_block(in_file, start, count);
  values.resize(check(H5Sget_select_npoints(in_file.get())));
  check(H5Dread(dataset.get(), H5T_NATIVE_DOUBLE, make_space(count).get(), in_file.get(),
                H5P_DEFAULT, values.data()));
}

void write_attribute(hid_t place, const std::string& name, hid_t type, const void* value) {
  const Space scalar(H5Screate(H5S_SCALAR));
  const Attribute attribute(
      H5Acreate2(place, name.c_str(), type, scalar.get(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.get(), type, value));
}

namespace {

Type text_type() {
  Type type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.get(), H5T_VARIABLE));
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8));
  return type;
}

}  // namespace

void write_texts(hid_t place, const std::string& name, const std::vector<std::string>& texts) {
  const Type type = text_type();
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  const Dataset dataset(H5Dcreate2(place, name.c_str(), type.get(),
                                   make_space({texts.size()}).get(), H5P_DEFAULT, H5P_DEFAULT,
                                   H5P_DEFAULT));
  check(H5Dwrite(dataset.get(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 static_cast<const void*>(pointers.data())));
}

void write_text(hid_t place, const std::string& name, const std::string& text) {
  const Type type = text_type();
  const char* characters = text.c_str();
  write_attribute(place, name, type.get(), static_cast<const void*>(&characters));
}

}  // namespace halolab::hdf5
