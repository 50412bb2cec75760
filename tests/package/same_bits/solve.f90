! With an integer for its communicator. It also tries what the cavity does not.
program solve
  use, intrinsic :: ieee_arithmetic
  use mpi
  use halolab
  implicit none
  integer, parameter :: nx = 37, ny = 24
  double precision, target :: f(nx, ny), k(nx, ny), u(0:nx + 1, 0:ny + 1), right
  double precision :: along_x(nx + 1, ny), along_y(nx, ny + 1)
  double precision, allocatable :: x(:), y(:)
  integer, target :: wide(2 * (nx + 2), ny + 2)
  complex, target :: waves(nx + 2, ny + 2)
  logical, target :: wet(nx + 2, ny + 2)
  type(ieee_round_type) :: rounding
  type :: pair
    double precision :: first, second
  end type
  type(pair), target :: pairs(nx + 2, ny + 2)
  type(halolab_input) :: input, ring
  type(halolab_solver) :: solver
  type(halolab_exchange) :: halos
  character(:), allocatable :: status
  logical :: arrived
  integer :: i, j, code, file

  call MPI_Init(code)
  call ieee_set_rounding_mode(ieee_up)
  k = reshape([((1 + i * j, i=0, nx - 1), j=0, ny - 1)], shape(k))
  u = 0
  call input%create(MPI_COMM_WORLD)
  call input%set("grid.cells", [nx, ny])
  call input%set("grid.x", [-0.5d0, nx - 0.5d0])
  call input%set("grid.y", ["-1/2    ", "24 - 1/2"])
  call input%set("equation.remove_mean", .false.)
  call input%set("equation.coefficient", k)
  call input%set("boundary.top.value", 300)
  call solver%create(input)
  call input%destroy()
  call input%create()
  call input%set("boundary.left.value", 3)
  call input%set("boundary.top.type  ", "neumann  ")
  call solver%update(input)
  call solver%evaluate("rint(x) - 2 * rint(y)", f)

  call solver%solve(f, u, code)
  if (code /= HALOLAB_BAD_INPUT .or. index(halolab_message(), "u: has the wrong") /= 1) error stop 1
  call solver%solve(f, u(1:nx, 1:ny))
  call solver%get("status", status)
  call solver%get("outflow.right", right)
  call solver%get_fluxes(along_x, along_y)
  if (status /= "converged" .or. abs(sum(along_x(nx + 1, :)) / right - 1) > 1d-12) error stop 2
  open (newunit=file, file="u.raw", access="stream", status="replace")
  write (file) u(1:nx, 1:ny)
  close (file)
  call ieee_get_rounding_mode(rounding)
  if (rounding /= ieee_up) error stop 7

  call input%set("regions.rich.where", k > 500)
  call input%set("regions.rich.value", 7)
  call solver%update(input)
  call solver%solve(f, u(1:nx, 1:ny))
  if (any((abs(u(1:nx, 1:ny) - 7) < 1d-12) .neqv. k > 500)) error stop 8

  call input%set("grid.cells", [nx, ny])
  call input%set("grid.x_edges", [(i * i, i=0, nx)])
  call input%get_edges(x, y)
  if (any(nint(x) /= [(i * i, i=0, nx)]) .or. abs(y(ny / 2) - 0.5d0) > 1d-15) error stop 11
  call input%create()
  call input%set("grid.x_edges", x)
  call input%set("equation.face_coefficient_x", 2 + 0 * along_x)
  call input%set("equation.face_coefficient_y", 2 + 0 * along_y)
  call solver%update(input)
  call solver%solve(f, u(1:nx, 1:ny))
  call solver%get_fluxes(along_x, along_y)
  if (abs(along_x(2, 1) - (u(1, 1) - u(2, 1))) > 1d-9 * abs(along_x(2, 1))) error stop 12

  call ring%create()
  call ring%set("grid.cells", [nx, ny])
  call ring%set("boundary.left.type", "periodic")
  call ring%set("boundary.right.type", "periodic")
  call halos%create(ring)
  call halos%exchange(u)
  if (maxval(abs(u(0, :) - u(nx, :))) > 0) error stop 3
  wide = reshape([(i, i=1, size(wide))], shape(wide))
  call halos%start([halolab_array_of(wide(::2, :))], code)
  if (code /= HALOLAB_BAD_INPUT) error stop 4
  call halos%start([halolab_array_of(pairs%second)], code)
  if (code /= HALOLAB_BAD_INPUT .or. index(halolab_message(), "gaps") == 0) error stop 6
  call halos%start([halolab_array_of(wide(2:nx + 3, :))])
  call halos%progress(arrived)
  call halos%finish()
  if (.not. arrived .or. wide(2, 2) /= wide(nx + 2, 2) .or. wide(1, 2) /= 2 * nx + 5) error stop 5
  waves = cmplx(wide(:nx + 2, :), 1)
  wet = .false.
  wet(nx + 1, 2) = .true.
  call halos%exchange([halolab_array_of(waves), halolab_array_of(wet)])
  if (abs(waves(1, 2) - waves(nx + 1, 2)) > 0 .or. .not. wet(1, 2)) error stop 9

  call halos%destroy()
  call ring%set("decomposition.halo", [2, 0])
  call halos%create(ring)
  wide = reshape([(i, i=1, size(wide))], shape(wide))
  call halos%exchange([halolab_array_of(wide(:nx + 4, :ny)), halolab_array_of(wide(nx + 5:2 * nx + 4, :ny))])
  if (any(wide(1:2, :ny) /= wide(nx + 1:nx + 2, :ny)) .or. wide(nx + 5, 1) /= nx + 5) error stop 10
  call MPI_Finalize(code)
end program
