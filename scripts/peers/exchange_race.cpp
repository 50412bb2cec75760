// Races halolab's C interface against the halo exchange that a careful user writes by hand. Two
// ranks share a doubly periodic grid, and all sides take turns on the same arrays of doubles.
//
// Usage: exchange_race EDGE FIELDS HALO rows|columns MODE...    where a MODE may be "default"
// It prints each side's median microseconds as JSON.
#include <halolab/halolab.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace {

void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", otherwise);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void succeeds(int code) {
  if (code != HALOLAB_SUCCESS) require(false, halolab_message());
}

// One rank's square tile of each field.
struct Tiles {
  int edge;
  int halo;
  bool side_by_side;
  int rank;
  std::vector<std::vector<double>> fields;

  int pitch() const { return edge + 2 * halo; }
  int nx() const { return side_by_side ? 2 * edge : edge; }
  int ny() const { return side_by_side ? edge : 2 * edge; }

  // Calls `visit(cell, its value after an exchange, whether it is a ghost)`.
  template <class Visit>
  void for_each_cell(const Visit& visit) {
    for (std::size_t field = 0; field < fields.size(); ++field) {
      for (int j = -halo; j < edge + halo; ++j) {
        const int row = (j + ny() + (side_by_side ? 0 : rank * edge)) % ny();
        for (int i = -halo; i < edge + halo; ++i) {
          const int column = (i + nx() + (side_by_side ? rank * edge : 0)) % nx();
          visit(fields[field][(j + halo) * pitch() + i + halo],
                column + nx() * (row + ny() * static_cast<double>(field)),
                std::min(i, j) < 0 || std::max(i, j) >= edge);
        }
      }
    }
  }
};

// x and then y, so that the corners need no messages. A side is one packed message, narrow columns
// have unrolled loops, and a rank that is its own neighbour copies once.
class ByHand {
 public:
  explicit ByHand(Tiles& tiles) : tiles_(tiles) {
    for (auto& buffer : buffers_) buffer.resize(tiles.fields.size() * tiles.halo * tiles.pitch());
  }

  void operator()() {
    const int pitch = tiles_.pitch();
    const int halo = tiles_.halo;
    swap(tiles_.side_by_side, halo, tiles_.edge, halo * pitch, 1);
    swap(!tiles_.side_by_side, pitch, halo, 0, pitch);
  }

 private:
  template <int width>
  static void copy_narrow(double* __restrict to, int to_pitch, const double* __restrict from,
                          int from_pitch, int height) {
    for (int j = 0; j < height; ++j, to += to_pitch, from += from_pitch) {
      for (int i = 0; i < width; ++i) to[i] = from[i];
    }
  }

  static void copy(double* to, int to_pitch, const double* from, int from_pitch, int width,
                   int height) {
    if (width == 1) return copy_narrow<1>(to, to_pitch, from, from_pitch, height);
    if (width == 2) return copy_narrow<2>(to, to_pitch, from, from_pitch, height);
    if (width == 3) return copy_narrow<3>(to, to_pitch, from, from_pitch, height);
    for (int j = 0; j < height; ++j, to += to_pitch, from += from_pitch)
      std::memcpy(to, from, width * sizeof(double));
  }

  // Along one direction, in which the first ghost is at `first` and the next cell `step` further.
  void swap(bool is_remote, int width, int height, int first, int step) {
    const int pitch = tiles_.pitch();
    const std::array rims{first + tiles_.halo * step, first + tiles_.edge * step};
    const std::array ghosts{first, first + (tiles_.edge + tiles_.halo) * step};
    const auto for_each_side = [&](const auto& move) {
      std::ptrdiff_t place = 0;
      for (auto& field : tiles_.fields) {
        for (const int side : {0, 1}) move(field.data(), side, place);
        place += std::ptrdiff_t{width} * height;
      }
    };
    if (!is_remote) {
      return for_each_side([&](double* cells, int side, std::ptrdiff_t) {
        copy(cells + ghosts[1 - side], pitch, cells + rims[side], pitch, width, height);
      });
    }
    const int count = width * height * static_cast<int>(tiles_.fields.size());
    const int peer = 1 - tiles_.rank;
    std::array<MPI_Request, 4> requests{};
    std::array<MPI_Status, 4> statuses{};
    for (const int side : {0, 1}) {
      MPI_Irecv(buffers_[2 + side].data(), count, MPI_DOUBLE, peer, 1 - side, MPI_COMM_WORLD,
                &requests[side]);
    }
    for_each_side([&](double* cells, int side, std::ptrdiff_t place) {
      copy(buffers_[side].data() + place, width, cells + rims[side], pitch, width, height);
    });
    for (const int side : {0, 1}) {
      MPI_Isend(buffers_[side].data(), count, MPI_DOUBLE, peer, side, MPI_COMM_WORLD,
                &requests[2 + side]);
    }
    MPI_Waitall(4, requests.data(), statuses.data());
    for_each_side([&](double* cells, int side, std::ptrdiff_t place) {
      copy(cells + ghosts[side], pitch, buffers_[2 + side].data() + place, width, width, height);
    });
  }

  Tiles& tiles_;
  std::array<std::vector<double>, 4> buffers_;  // two to send, and two to receive
};

// Its handles end with MPI.
std::function<void()> by_halolab(Tiles& tiles, const std::string& mode) {
  halolab_input* input = nullptr;
  halolab_exchange* exchange = nullptr;
  const std::array<double, 2> cells{1.0 * tiles.nx(), 1.0 * tiles.ny()};
  succeeds(halolab_input_create(MPI_COMM_WORLD, &input));
  succeeds(halolab_set_list(input, "grid.cells", cells.data(), 2));
  succeeds(halolab_set_number(input, "decomposition.halo", tiles.halo));
  succeeds(halolab_set_text(input, "decomposition.tiles", tiles.side_by_side ? "columns" : "rows"));
  if (mode != "default") succeeds(halolab_set_text(input, "exchange.mode", mode.c_str()));
  for (const std::string side : {"left", "right", "bottom", "top"})
    succeeds(halolab_set_text(input, ("boundary." + side + ".type").c_str(), "periodic"));
  succeeds(halolab_exchange_create(input, &exchange));
  std::vector<halolab_array> arrays;
  for (auto& field : tiles.fields)
    arrays.push_back({field.data(), sizeof(double), tiles.pitch(), tiles.pitch(), 0});
  return [exchange, arrays] {
    succeeds(halolab_exchange_halos(exchange, arrays.data(), static_cast<int>(arrays.size())));
  };
}

struct Side {
  std::string name;
  std::function<void()> exchange;
  std::vector<double> seconds{};
};

void check(Tiles& tiles, const Side& side) {
  tiles.for_each_cell([](double& cell, double value, bool ghost) { cell = ghost ? -1 : value; });
  side.exchange();
  tiles.for_each_cell(
      [](double cell, double value, bool) { require(cell == value, "wrong cell"); });
}

// The ranks start together, and the slower one counts. The first few exchanges warm the caches.
void take_turn(Side& side) {
  for (int sample = -5; sample < 15; ++sample) {
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = -MPI_Wtime();
    side.exchange();
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (sample >= 0) side.seconds.push_back(seconds);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  require(ranks == 2 && argc > 5,
          "on 2 ranks: exchange_race EDGE FIELDS HALO rows|columns MODE...");
  Tiles tiles{std::stoi(argv[1]), std::stoi(argv[3]), std::strcmp(argv[4], "columns") == 0, 0, {}};
  MPI_Comm_rank(MPI_COMM_WORLD, &tiles.rank);
  tiles.fields.resize(std::stoi(argv[2]));
  for (auto& field : tiles.fields) field.resize(std::size_t{1} * tiles.pitch() * tiles.pitch());

  std::vector<Side> sides{{"by hand", ByHand(tiles)}};
  for (int n = 5; n < argc; ++n) sides.push_back({argv[n], by_halolab(tiles, argv[n])});
  for (const Side& side : sides) check(tiles, side);
  for (int turn = 0; turn < 15; ++turn) {
    for (Side& side : sides) take_turn(side);
  }
  std::string json;
  for (Side& side : sides) {
    std::sort(side.seconds.begin(), side.seconds.end());
    json += (json.empty() ? "{\"" : ", \"") + side.name +
            "\": " + std::to_string(1e6 * side.seconds[side.seconds.size() / 2]);
  }
  if (tiles.rank == 0) std::puts((json + "}").c_str());
  std::fflush(stdout);
  MPI_Finalize();
}
