// Jacobi's method for -laplacian(u) = f on the unit square, with u = 0 on the walls, in plain MPI,
// Kokkos and HDF5. Each rank holds one tile of the grid. halolab's lesson.md is a lab on this file.
#include <hdf5.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// Pairs are {y, x}, and u(j, i) is in row j and column i. Fields are on the host, for MPI's sake.
using Pair = std::array<int, 2>;
using Field = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;
using Cells = Kokkos::MDRangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Rank<2>>;

constexpr int halo = 1;  // rings of ghost cells around a tile: copies of the neighbours' cells
enum Side { left, right, bottom, top };
constexpr Side sides[] = {left, right, bottom, top}, opposite[] = {right, left, top, bottom};
int rank, ranks;  // this process, and how many there are

struct Tile {
  int grid_ny, grid_nx;  // cells of the whole grid
  int ny, nx, j0, i0;    // cells of this tile, and where in the grid it starts
  MPI_Comm comm{};
  int neighbour[4]{};
  MPI_Datatype edge[4]{}, ghosts[4]{};  // the cells that go to each side, and that come from it
};

// All ranks call this together. If any of them has failed, all stop, with one message.
void require(int all_is_well, const char* message) {
  MPI_Allreduce(MPI_IN_PLACE, &all_is_well, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  if (all_is_well) return;
  if (rank == 0) std::fprintf(stderr, "halolab-textbook: %s\n", message);
  MPI_Finalize();
  std::exit(2);
}

MPI_Datatype subarray(Pair array, Pair part, Pair start) {
  MPI_Datatype type;
  MPI_Type_create_subarray(2, &array[0], &part[0], &start[0], MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

Tile make_tile(int grid_ny, int grid_nx) {
  Pair tiles{0, 0}, periodic{0, 0};
  MPI_Dims_create(ranks, 2, tiles.data());  // fills in the zeros, as near to a square as it can
  const int ny = grid_ny / tiles[0], nx = grid_nx / tiles[1];
  require(ny * tiles[0] == grid_ny && nx * tiles[1] == grid_nx,
          "the grid does not divide into equal tiles; try multiples of the number of ranks");
  // MPI numbers the tiles row by row. Beyond a wall is MPI_PROC_NULL: messages to and from it do
  // nothing, so those ghosts stay zero.
  Tile t{grid_ny, grid_nx, ny, nx, rank / tiles[1] * ny, rank % tiles[1] * nx};
  MPI_Cart_create(MPI_COMM_WORLD, 2, tiles.data(), periodic.data(), /*reorder=*/0, &t.comm);
  MPI_Cart_shift(t.comm, 0, 1, &t.neighbour[bottom], &t.neighbour[top]);
  MPI_Cart_shift(t.comm, 1, 1, &t.neighbour[left], &t.neighbour[right]);

  const Pair field{ny + 2 * halo, nx + 2 * halo}, column{ny, halo}, row{halo, nx};
  t.edge[left] = subarray(field, column, {halo, halo});
  t.edge[right] = subarray(field, column, {halo, nx});
  t.ghosts[left] = subarray(field, column, {halo, 0});
  t.ghosts[right] = subarray(field, column, {halo, halo + nx});
  t.edge[bottom] = subarray(field, row, {halo, halo});
  t.edge[top] = subarray(field, row, {ny, halo});
  t.ghosts[bottom] = subarray(field, row, {0, halo});
  t.ghosts[top] = subarray(field, row, {halo + ny, halo});
  return t;
}

Field make_field(const Tile& t) { return Field("field", t.ny + 2 * halo, t.nx + 2 * halo); }
Cells own_cells(const Tile& t) { return Cells({halo, halo}, {halo + t.ny, halo + t.nx}); }

// Rank 0 makes all of f, as if it had read a file, and deals it straight into the haloed tiles.
Field scatter_source(const Tile& t) {
  const Field whole("whole", rank == 0 ? t.grid_ny : 0, t.grid_nx), f = make_field(t);
  for (int j = 0; j < whole.extent_int(0); ++j) {
    for (int i = 0; i < whole.extent_int(1); ++i) {  // the exact u is (x^2 - x^4) (y^4 - y^2)
      const double xx = std::pow((i + 0.5) / t.grid_nx, 2), yy = std::pow((j + 0.5) / t.grid_ny, 2);
      whole(j, i) = 2 * ((1 - 6 * xx) * yy * (1 - yy) + (1 - 6 * yy) * xx * (1 - xx));
    }
  }
  MPI_Datatype inside = subarray({f.extent_int(0), f.extent_int(1)}, {t.ny, t.nx}, {halo, halo});
  // Scatterv counts its offsets in extents of the type. Resized to one double, it counts in cells.
  MPI_Datatype first_tile = subarray({t.grid_ny, t.grid_nx}, {t.ny, t.nx}, {0, 0}), any_tile;
  MPI_Type_create_resized(first_tile, 0, sizeof(double), &any_tile);
  MPI_Type_commit(&any_tile);
  const int offset = t.j0 * t.grid_nx + t.i0;
  std::vector<int> ones(ranks, 1), offsets(ranks);
  MPI_Gather(&offset, 1, MPI_INT, offsets.data(), 1, MPI_INT, 0, t.comm);
  MPI_Scatterv(whole.data(), ones.data(), offsets.data(), any_tile, f.data(), 1, inside, 0, t.comm);
  for (MPI_Datatype type : {inside, first_tile, any_tile}) MPI_Type_free(&type);
  return f;
}

// WRONG: this deadlocks once the messages are too large for MPI to buffer. Every rank is then in
// MPI_Send, waiting for a receive that its neighbour never reaches.
void exchange_blocking(const Tile& t, const Field& u) {
  for (Side s : sides) MPI_Send(u.data(), 1, t.edge[s], t.neighbour[s], s, t.comm);
  for (Side s : sides) {
    MPI_Recv(u.data(), 1, t.ghosts[s], t.neighbour[s], opposite[s], t.comm, MPI_STATUS_IGNORE);
  }
}

// Right: nothing waits until everything is posted. A tag is the side by which its message left.
void exchange_nonblocking(const Tile& t, const Field& u) {
  MPI_Request requests[8];
  for (Side s : sides) {
    MPI_Irecv(u.data(), 1, t.ghosts[s], t.neighbour[s], opposite[s], t.comm, &requests[s]);
    MPI_Isend(u.data(), 1, t.edge[s], t.neighbour[s], s, t.comm, &requests[4 + s]);
  }
  MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

// The five-point stencil. A wall is only half a cell away, so it counts twice in the diagonal.
struct Stencil {
  Tile t;
  Field f;
  double cy = std::pow(t.grid_ny, 2), cx = std::pow(t.grid_nx, 2);  // 1 / h^2

  KOKKOS_FUNCTION double diagonal(int j, int i) const {
    const int y = t.j0 + j - halo, x = t.i0 + i - halo;
    return cy * (2 + (y == 0) + (y == t.grid_ny - 1)) + cx * (2 + (x == 0) + (x == t.grid_nx - 1));
  }
  KOKKOS_FUNCTION double residual(const Field& u, int j, int i) const {
    const double around = cy * (u(j - 1, i) + u(j + 1, i)) + cx * (u(j, i - 1) + u(j, i + 1));
    return f(j, i) + around - diagonal(j, i) * u(j, i);
  }
};

void sweep(const Stencil& a, const Cells& cells, const Field& u, const Field& next) {
  const auto relax = KOKKOS_LAMBDA(int j, int i) {
    next(j, i) = u(j, i) + a.residual(u, j, i) / a.diagonal(j, i);
  };
  Kokkos::parallel_for("sweep", cells, relax);
  Kokkos::fence();  // MPI must not read cells that are still being written
}

// Kokkos finds the worst cell of each tile, and MPI_MAXLOC the worst of those.
void print_largest_residual(const Tile& t, const Stencil& a, const Field& u) {
  using MaxLoc = Kokkos::MaxLoc<double, int>;
  const auto keep_worst = KOKKOS_LAMBDA(int j, int i, MaxLoc::value_type& worst) {
    const double r = std::fabs(a.residual(u, j, i));
    if (r > worst.val) worst = {r, (t.j0 + j - halo) * t.grid_nx + (t.i0 + i - halo)};
  };
  MaxLoc::value_type mine, all;  // a double and then an int, which is MPI_DOUBLE_INT
  Kokkos::parallel_reduce("residual", own_cells(t), keep_worst, MaxLoc(mine));
  MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE_INT, MPI_MAXLOC, t.comm);
  const int j = all.loc / t.grid_nx, i = all.loc % t.grid_nx;
  if (rank == 0) std::printf("largest residual %.12e at i = %d, j = %d\n", all.val, i, j);
}

hid_t hyperslab(Pair array, Pair part, Pair start) {  // HDF5's subarray
  const auto wide = [](Pair p) { return std::array{hsize_t(p[0]), hsize_t(p[1])}; };
  const hid_t space = H5Screate_simple(2, &wide(array)[0], nullptr);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, &wide(start)[0], nullptr, &wide(part)[0], nullptr);
  return space;
}

// All ranks write one dataset together, each its own tile without the halo. False if that failed.
bool write_field(const Tile& t, const Field& u, const char* path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or every rank prints a page for each error
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_fapl_mpio(access, t.comm, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  const hid_t from = hyperslab({u.extent_int(0), u.extent_int(1)}, {t.ny, t.nx}, {halo, halo});
  const hid_t to = hyperslab({t.grid_ny, t.grid_nx}, {t.ny, t.nx}, {t.j0, t.i0});
  const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access), plain = H5P_DEFAULT;
  const hid_t dataset = H5Dcreate2(file, "u", H5T_IEEE_F64LE, to, plain, plain, plain);
  const bool written = H5Dwrite(dataset, H5T_NATIVE_DOUBLE, from, to, transfer, u.data()) >= 0;
  for (hid_t id : {dataset, to, from, transfer, access}) H5Idec_ref(id);  // closes any kind of id
  return H5Fclose(file) >= 0 && written;
}

int positive(const char* text) {
  char* end;
  const long number = std::strtol(text, &end, 10);
  require(!*end && number >= 1 && number <= 1'000'000, "NX, NY and SWEEPS are from 1 to 1000000");
  return static_cast<int>(number);
}

int main(int argc, char** argv) {
  int threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);  // Kokkos may start threads
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string mode = argc == 5 || argc == 6 ? argv[4] : "";
  require(mode == "blocking" || mode == "nonblocking",
          "usage: halolab-textbook NX NY SWEEPS blocking|nonblocking [FILE.h5]");
  const auto exchange = mode == "blocking" ? exchange_blocking : exchange_nonblocking;
  const int nx = positive(argv[1]), ny = positive(argv[2]), sweeps = positive(argv[3]);
  require(1.0 * nx * ny <= 2e9, "the grid has over 2e9 cells, and MPI counts them in an int");
  Tile t = make_tile(ny, nx);
  bool written = true;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);  // it outlives the fields, and MPI outlives it
    const Stencil a{t, scatter_source(t)};
    Field u = make_field(t), next = make_field(t);  // both start at zero
    MPI_Barrier(t.comm);
    const double start = MPI_Wtime();
    for (int n = 0; n < sweeps; ++n) {
      exchange(t, u);
      sweep(a, own_cells(t), u, next);
      std::swap(u, next);
    }
    MPI_Barrier(t.comm);
    if (rank == 0) std::printf("%dx%d cells a tile, %.6f s\n", t.nx, t.ny, MPI_Wtime() - start);
    exchange(t, u);  // the residual needs fresh ghosts too
    print_largest_residual(t, a, u);
    if (argc == 6) written = write_field(t, u, argv[5]);
  }
  for (MPI_Datatype& type : t.edge) MPI_Type_free(&type);
  for (MPI_Datatype& type : t.ghosts) MPI_Type_free(&type);
  MPI_Comm_free(&t.comm);
  require(written, "cannot write the HDF5 file");
  MPI_Finalize();
}
