# compile_by_folder(TARGET) compiles each folder of a target as one translation unit. Most of the time
# for a small file goes to the library templates that its neighbours instantiate too. The price is
# that a name which is private to a file must not recur in its folder.

option(TRACEVET_UNITY "Compile each folder as one translation unit" ON)

function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRACEVET_UNITY} UNITY_BUILD_MODE GROUP)
  # GCC takes each included source for a header, and warns that its private types are not shared.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
