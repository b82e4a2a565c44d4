# Chooses the compiler and libraries for a wheel, and so comes before project(). They are those of
# TRACEVET_TOOLCHAIN, else the machine's, else conda-forge's, installed for this build alone.

set(TRACEVET_TOOLCHAIN "" CACHE PATH "A conda prefix to build a self-contained wheel with")

# A CMAKE_PREFIX_PATH says that the libraries are where only CMake would look.
if(NOT TRACEVET_TOOLCHAIN AND NOT DEFINED ENV{CMAKE_PREFIX_PATH})
  if(CMAKE_CXX_COMPILER)
    set(ENV{CXX} ${CMAKE_CXX_COMPILER})
  endif()
  execute_process(COMMAND bash ${CMAKE_SOURCE_DIR}/scripts/pip-toolchain.sh ${CMAKE_BINARY_DIR}
                  COMMAND_ERROR_IS_FATAL ANY)
  if(EXISTS ${CMAKE_BINARY_DIR}/toolchain/installed)
    set(TRACEVET_TOOLCHAIN ${CMAKE_BINARY_DIR}/toolchain)
  endif()
endif()

if(TRACEVET_TOOLCHAIN)
  set(CMAKE_CXX_COMPILER ${TRACEVET_TOOLCHAIN}/bin/c++)
  list(PREPEND CMAKE_PREFIX_PATH ${TRACEVET_TOOLCHAIN})
endif()
