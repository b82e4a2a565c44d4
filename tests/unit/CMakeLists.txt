find_package(GTest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE tracevet_core GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE FUZZ_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
# The tests' own code is not what takes the time, and optimising it doubles the build.
target_compile_options(unit_tests PRIVATE -O0)
compile_by_folder(unit_tests)
add_test(NAME unit COMMAND unit_tests)
