#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "halolab/halolab.h"
#include "support/world.hpp"

// What the tests of the C interface share.
namespace halolab::testing {

inline void succeeds(int code) { ASSERT_EQ(code, HALOLAB_SUCCESS) << halolab_message(); }

inline void is_refused(int code, const char* words) {
  EXPECT_EQ(code, HALOLAB_BAD_INPUT) << words;
  EXPECT_THAT(halolab_message(), ::testing::HasSubstr(words));
}

// Doubles for a tile, with `gap` unused ones after each row.
struct Values {
  Values(const halolab_tile& tile, const std::function<double(int, int)>& at, int gap = 0)
      : pitch(tile.nx + gap),
        cells(static_cast<std::size_t>(pitch) * tile.ny, NAN),
        array{cells.data(), sizeof(double), tile.nx, tile.ny,
              pitch * std::ptrdiff_t{sizeof(double)}} {
    for (int j = 0; j < tile.ny; ++j) {
      for (int i = 0; i < tile.nx; ++i) cells[j * pitch + i] = at(tile.i + i, tile.j + j);
    }
  }
  double operator()(int i, int j) const { return cells[j * pitch + i]; }

  int pitch;
  std::vector<double> cells;
  halolab_array array;
};

inline double zero(int, int) { return 0.0; }
inline double source(int i, int j) { return (i * 7 + j * 3) % 11 - 4.0; }
inline double conductivity(int i, int j) { return (i / 5 + j / 4) % 2 == 0 ? 1.0 : 50.0; }

class CInterface : public ::testing::Test {
 protected:
  CInterface() {
    const double cells[]{37, 24};
    succeeds(halolab_input_create(world().get(), &input_));
    succeeds(halolab_set_list(input_, "grid.cells", cells, 2));
    succeeds(halolab_input_tile(input_, &tile_));
  }
  ~CInterface() override {
    succeeds(halolab_solver_destroy(solver_));
    succeeds(halolab_input_destroy(input_));
  }

  double number(const char* key) const {
    double value = NAN;
    succeeds(halolab_get_number(solver_, key, &value));
    return value;
  }

  halolab_input* input_ = nullptr;
  halolab_solver* solver_ = nullptr;
  halolab_tile tile_{};
};

}  // namespace halolab::testing
