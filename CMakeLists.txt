cmake_minimum_required(VERSION 3.25)
if(SKBUILD)
  include(cmake/pip-toolchain.cmake)
endif()
project(tracevet VERSION 0.1.0 LANGUAGES CXX)

option(TRACEVET_TESTS "Build the unit tests" OFF)
option(TRACEVET_WERROR "Treat the warnings of Debian 12's compiler as errors" OFF)
option(TRACEVET_READER_ONLY "Compile only the reader and the rules, for their own tests" OFF)
option(TRACEVET_FUZZ "Build the fuzzers, with Clang's libFuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Libraries from a conda prefix must still be found once the binary is installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, one clone reuses the compiles of another.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
# Any other compiler may know warnings that we have not seen, and those must not stop a user.
if(TRACEVET_WERROR AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CXX_COMPILER_VERSION:12.2.0>>:-Werror>)
endif()

include(cmake/libraries.cmake)
include(cmake/unity.cmake)

# Workers load this, so it may need nothing but the C library.
add_library(native_stacks MODULE python/native_stacks.cpp)
set_target_properties(native_stacks PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)
target_compile_options(native_stacks PRIVATE -fno-sanitize=all)
target_link_options(native_stacks PRIVATE -fno-sanitize=all -static-libstdc++ -s
                    LINKER:--as-needed,--gc-sections,--exclude-libs,ALL)
target_link_libraries(native_stacks PRIVATE ${CMAKE_DL_LIBS})

include(cmake/embed.cmake)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS backends/*.toml python/tracevet/*.py softdev/*pp
     src/reduce/*.toml src/report/html/report.*)
embed_files(${PROJECT_BINARY_DIR}/embedded_files.cpp ${resources}
            ${PROJECT_SOURCE_DIR}/known-failures.toml ${PROJECT_SOURCE_DIR}/src/cli/starter.toml
            ${PROJECT_BINARY_DIR}/native_stacks.so)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]*$")
if(TRACEVET_READER_ONLY)
  list(FILTER core_sources INCLUDE REGEX "/src/(util|config|model|backend|trace/?[a-z]*|check/?[a-z]*)/[^/]*$")
endif()
add_library(tracevet_core STATIC ${core_sources} ${PROJECT_BINARY_DIR}/embedded_files.cpp)
add_dependencies(tracevet_core native_stacks)
compile_by_folder(tracevet_core)
target_include_directories(tracevet_core PUBLIC src)
target_link_libraries(tracevet_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson tomlplusplus::tomlplusplus
          PkgConfig::isal PkgConfig::libdw PkgConfig::md PkgConfig::protobuf PkgConfig::pugixml
          PkgConfig::re2 PkgConfig::zstd)
target_include_directories(tracevet_core SYSTEM PRIVATE ${utfcpp_FOUND})

# The reader's inner loop is here, and GCC inlines less in a large translation unit.
set_source_files_properties(src/trace/json/event_parser.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(src/api/tracevet.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(tracevet ${cli_sources})
target_link_libraries(tracevet PRIVATE tracevet_core CLI11::CLI11)
compile_by_folder(tracevet)
set_source_files_properties(src/cli/main.cpp PROPERTIES
  COMPILE_DEFINITIONS TRACEVET_VERSION="${PROJECT_VERSION}")

if(SKBUILD)
  include(cmake/wheel.cmake)
else()
  install(TARGETS tracevet)
  include(cmake/package.cmake)
endif()

if(TRACEVET_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(bench)
endif()
if(TRACEVET_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
