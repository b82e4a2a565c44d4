# What a wheel holds besides the Python package: the binary, which pip puts beside the interpreter,
# and whatever it needs from a toolchain that will not be there when it runs.

install(TARGETS tracevet DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
if(TRACEVET_TOOLCHAIN)
  target_link_options(tracevet PRIVATE LINKER:--as-needed)
  install(CODE "
    execute_process(
      COMMAND [[${TRACEVET_TOOLCHAIN}/bin/python]] -I [[${PROJECT_SOURCE_DIR}/scripts/bundle.py]]
              [[${TRACEVET_TOOLCHAIN}]] [[${SKBUILD_SCRIPTS_DIR}/tracevet]] [[${SKBUILD_DATA_DIR}]]
              [[${SKBUILD_METADATA_DIR}/licenses/bundled]]
      COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT wheel)
endif()
