#include "halolab/io/dataset.hpp"

#include <fstream>

#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "io/support.hpp"

namespace halolab::io {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using testing::refusal;

class Datasets : public ::testing::Test {
 protected:
  // Numbered cells, which HDF5 converts to the stored type if that is a number.
  void store(hid_t type, const hdf5::Shape& shape) const {
    std::vector<double> values;
    for (int j = 0; j < static_cast<int>(shape.size() == 2 ? shape[0] : 1); ++j) {
      for (int i = 0; i < static_cast<int>(shape.back()); ++i) values.push_back(1000 * j + i);
    }
    const hdf5::File file(H5Fcreate(path_.file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    const hdf5::Dataset dataset = hdf5::create_dataset(file.get(), "rho", type, shape);
    if (H5Tget_class(type) == H5T_STRING) return;
    H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  }
  std::string reason() const {
    return refusal([&] { datasets().read_tile(path_, {{7}, {5}}, tile_); });
  }

  testing::ScratchFolder folder_{testing::alone()};
  StoredArray path_{folder_ / "data.h5", "/rho"};
  HostField tile_ = make_host_field("tile", {{2, 6}, {1, 4}}, 2);
};

TEST_F(Datasets, ATileOfAnyNumericTypeIsRead) {
  const hid_t types[]{H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_STD_I16BE, H5T_STD_U64LE};
  for (const hid_t type : types) {
    store(type, {5, 7});
    Kokkos::deep_copy(tile_.view(), -1.0);
    datasets().read_tile(path_, {{7}, {5}}, tile_);
    EXPECT_EQ(testing::misnumbered_cells(tile_, 0), 0);
    EXPECT_EQ(tile_.cells()(1, 1), -1.0);
  }
}

// The bytes that this process has asked the system for, or 0 where it does not say.
double bytes_read() {
  std::string label;
  double bytes = 0;
  std::ifstream("/proc/self/io") >> label >> bytes;
  return bytes;
}

// Restarts read as the second half does.
TEST_F(Datasets, ANarrowTileReadsLittleMoreThanItsOwnBytes) {
  const Box whole{{0, 4096}, {0, 64}};
  store(H5T_NATIVE_DOUBLE, hdf5::shape_of(whole));
  const HostField narrow = make_host_field("narrow", {{128, 256}, whole.y}, 1);
  const double own = static_cast<double>(narrow.tile().cells()) * sizeof(double);
  const double start = bytes_read();
  if (start == 0) GTEST_SKIP() << "this system does not count the bytes read";
  datasets().read_tile(path_, {{whole.x.size()}, {whole.y.size()}}, narrow);
  const double between = bytes_read();
  EXPECT_LT(between - start, 1.25 * own);
  hdf5::read_tile(hdf5::open_dataset(hdf5::open_to_read(path_.file).get(), "rho"), whole, narrow);
  EXPECT_LT(bytes_read() - between, 1.25 * own);
  EXPECT_EQ(testing::misnumbered_cells(narrow, 0), 0);
}

TEST_F(Datasets, PartOfALineIsRead) {
  store(H5T_STD_I32LE, {9});
  EXPECT_THAT(datasets().read_line(path_, {{'x', {9}}}, {3, 6}), ElementsAre(3, 4, 5));
  EXPECT_THAT(datasets().read_line(path_, {{'x', {9}}}, {}), ElementsAre());
  EXPECT_THAT(refusal([&] {
                datasets().read_line(path_, {{'x', {8}}}, {});
              }),
              EndsWith("is (9), and the grid needs (8)"));
}

TEST_F(Datasets, EachKindOfWrongFileIsNamedAndNothingIsPrinted) {
  ::testing::internal::CaptureStderr();
  EXPECT_THAT(reason(), EndsWith("data.h5: No such file or directory"));
  testing::save(path_.file, "1,2,3\n");
  EXPECT_THAT(reason(), HasSubstr("it is not an HDF5 file"));
  store(H5T_C_S1, {5, 7});
  EXPECT_THAT(reason(), HasSubstr("does not hold integers or real numbers"));
  store(H5T_NATIVE_DOUBLE, {7, 5});
  EXPECT_THAT(reason(), HasSubstr(R"(give axes = "xy")"));
  path_.dataset = "/density";
  EXPECT_THAT(reason(), EndsWith("no such dataset; the file holds [rho]"));
  std::filesystem::resize_file(path_.file, std::filesystem::file_size(path_.file) - 8);
  EXPECT_THAT(reason(), HasSubstr("truncated"));
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace halolab::io
