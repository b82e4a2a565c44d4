# The public C++ API, for `find_package(tracevet)`. It is the install component "development".

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Appends to `out` the files and flags that linking `item` comes to. The package names these rather
# than finding their targets again: Kineto and PyTorch have a fmt::fmt of their own.
function(tracevet_flatten_link item out)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
  set(flat "${${out}}")
  if(NOT TARGET "${item}")
    list(APPEND flat "${item}")
  else()
    get_target_property(type ${item} TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND flat "$<TARGET_LINKER_FILE:${item}>")
    endif()
    get_property(inner_items TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
    foreach(inner IN LISTS inner_items)
      tracevet_flatten_link("${inner}" flat)
    endforeach()
  endif()
  set(${out} "${flat}" PARENT_SCOPE)
endfunction()

block()
  get_property(dependencies TARGET tracevet_core PROPERTY LINK_LIBRARIES)
  set(link_items -pthread)
  foreach(dependency IN LISTS dependencies)
    tracevet_flatten_link("${dependency}" link_items)
  endforeach()

  set(staged ${PROJECT_BINARY_DIR}/package)
  set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/tracevet)
  configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/tracevet-config.cmake.in
    ${staged}/tracevet-config.cmake.in INSTALL_DESTINATION ${destination}
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
  file(GENERATE OUTPUT ${staged}/tracevet-config.cmake INPUT ${staged}/tracevet-config.cmake.in)
  write_basic_package_version_file(${staged}/tracevet-config-version.cmake
    COMPATIBILITY SameMinorVersion)

  install(FILES ${staged}/tracevet-config.cmake ${staged}/tracevet-config-version.cmake
          DESTINATION ${destination} COMPONENT development)
  install(FILES $<TARGET_FILE:tracevet_core> RENAME libtracevet.a TYPE LIB COMPONENT development)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT development)
endblock()
