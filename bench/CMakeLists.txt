# Each source here is a program of its own, built beside the tracevet binary.
file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS bench_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tracevet_core simdjson::simdjson)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
