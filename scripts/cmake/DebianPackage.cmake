set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The halolab developers" CACHE STRING "The maintainer of the package")
set(CPACK_PACKAGE_DESCRIPTION "Solves Poisson's equation on many MPI ranks, compares halo exchanges,
and predicts and explains their deadlocks.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The shared libraries are read from the program. The rest: the launcher, and the Python tools' needs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "mpich, python3, python3-h5py, python3-matplotlib, python3-numpy")
# For building against the library.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmpich-dev, libtrilinos-kokkos-dev, libfmt-dev, libfftw3-dev")
# The Python package needs the C library, which is in the same file.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
