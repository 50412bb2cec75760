include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The public header and those that it includes, however indirectly.
function(halolab_install_headers)
  set(pending halolab/halolab.hpp)
  set(installed "")
  while(pending)
    list(POP_FRONT pending header)
    if(header IN_LIST installed)
      continue()
    endif()
    list(APPEND installed ${header})
    get_filename_component(folder ${header} DIRECTORY)
    install(FILES src/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header})
    file(STRINGS src/${header} includes REGEX "^#include \"halolab/")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending ${includes})
  endwhile()
endfunction()

function(halolab_install_library)
  set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/halolab)
  install(TARGETS halolab EXPORT halolabTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT halolabTargets NAMESPACE halolab:: DESTINATION ${destination})
  configure_file(scripts/cmake/halolabConfig.cmake.in halolabConfig.cmake @ONLY)
  write_basic_package_version_file(halolabConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/halolabConfig.cmake
    ${PROJECT_BINARY_DIR}/halolabConfigVersion.cmake scripts/cmake/MendKokkos.cmake
    DESTINATION ${destination})
endfunction()

# A Python tool finds its package beside its real file, so what goes on PATH is a link.
function(halolab_install_tool tool data)
  install(PROGRAMS scripts/${tool} DESTINATION ${data})
  file(RELATIVE_PATH target ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/halolab/${tool})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${tool} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${tool} TYPE BIN)
endfunction()

function(halolab_install_programs)
  set(data ${CMAKE_INSTALL_DATADIR}/halolab)
  # Libraries from a cluster's modules are still found when the modules are not loaded.
  set_target_properties(halolab_program halolab_textbook PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS halolab_program halolab_textbook)
  halolab_install_tool(halolab-plot ${data})
  halolab_install_tool(halolab-sweep ${data})
  install(DIRECTORY scripts/python DESTINATION ${data} FILES_MATCHING PATTERN *.py
    PATTERN __pycache__ EXCLUDE PATTERN benchmark EXCLUDE)
  install(DIRECTORY inputs scripts/slurm DESTINATION ${data} PATTERN *.out.* EXCLUDE)
  install(FILES app/textbook/textbook.cpp app/textbook/CMakeLists.txt DESTINATION ${data}/textbook)
  install(DIRECTORY app/textbook/answers DESTINATION ${data}/textbook)
  install(FILES scripts/cmake/CheckHdf5.cmake scripts/cmake/MendKokkos.cmake
    scripts/cmake/PreferMpich.cmake DESTINATION ${data}/textbook/cmake)
  install(FILES README.md TYPE DOC OPTIONAL)
  install(DIRECTORY docs TYPE DOC)
endfunction()

halolab_install_headers()
halolab_install_library()
if(HALOLAB_BUILD_PROGRAMS)
  halolab_install_programs()
endif()
