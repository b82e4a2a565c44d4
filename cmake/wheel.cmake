# What a wheel holds besides the Python package: the binary, which pip puts beside the interpreter,
# and with TRACEVET_BUNDLE every library that it needs but glibc.

install(TARGETS tracevet RUNTIME_DEPENDENCY_SET libraries
        DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
if(NOT TRACEVET_BUNDLE)
  return()
endif()

set_target_properties(tracevet PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib/tracevet" INSTALL_RPATH_USE_LINK_PATH OFF)
# A RUNPATH would yield to LD_LIBRARY_PATH, which may hold an older libstdc++.
target_link_options(tracevet PRIVATE LINKER:--disable-new-dtags LINKER:--as-needed)
install(RUNTIME_DEPENDENCY_SET libraries
        DESTINATION ${SKBUILD_DATA_DIR}/lib/tracevet COMPONENT wheel
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt)\\.so")
