! The body of halolab_array_of, which is the same for every type of `a`.
integer :: i(2), j(2)
array = halolab_array(c_null_ptr, storage_size(a) / 8, size(a, 1), size(a, 2))
if (.not. has_cells(lbound(a), shape(a), i, j)) return
call locate(array, c_loc(a(i(1), j(1))), c_loc(a(i(2), j(1))), c_loc(a(i(1), j(2))))
