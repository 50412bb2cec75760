! Describes a Fortran array to the C interface. Users take the module halolab instead.
module halolab_arrays
  use, intrinsic :: iso_c_binding
  use halolab_c_interface, only: halolab_array
  implicit none
  private
  public :: halolab_array_of

  ! The array must outlive the use of the result. These take pointers, so that no compiler passes a
  ! copy, and they name each type because gfortran 12 misplaces a component that is a class(*).
  interface halolab_array_of
    procedure :: of_real64, of_real32, of_complex64, of_complex32
    procedure :: of_int8, of_int16, of_int32, of_int64, of_logical, of_bool
  end interface

contains

  type(halolab_array) function of_real64(a) result(array)
    real(c_double), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_real32(a) result(array)
    real(c_float), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_complex64(a) result(array)
    complex(c_double_complex), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_complex32(a) result(array)
    complex(c_float_complex), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_int8(a) result(array)
    integer(c_int8_t), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_int16(a) result(array)
    integer(c_int16_t), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_int32(a) result(array)
    integer(c_int32_t), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_int64(a) result(array)
    integer(c_int64_t), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_logical(a) result(array)
    logical, pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  type(halolab_array) function of_bool(a) result(array)
    logical(c_bool), pointer, intent(in) :: a(:, :)
    include "array_of.inc"
  end function

  ! Also gives the first two indices along each direction, or the only one twice.
  logical function has_cells(lower, extents, i, j)
    integer, intent(in) :: lower(2), extents(2)
    integer, intent(out) :: i(2), j(2)
    has_cells = all(extents > 0)
    i = lower(1) + [0, min(extents(1) - 1, 1)]
    j = lower(2) + [0, min(extents(2) - 1, 1)]
  end function

  ! A section with a stride along x gets a cell size that the library refuses.
  subroutine locate(array, first, next_in_row, next_row)
    type(halolab_array), intent(inout) :: array
    type(c_ptr), intent(in) :: first, next_in_row, next_row
    integer(c_intptr_t), parameter :: address = 0
    array%data = first
    array%row_bytes = transfer(next_row, address) - transfer(first, address)
    if (array%nx == 1) return
    if (transfer(next_in_row, address) - transfer(first, address) /= array%cell_bytes) &
      array%cell_bytes = 0
  end subroutine
end module
