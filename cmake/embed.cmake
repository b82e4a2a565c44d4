# embed_files(OUTPUT FILE...) generates the table behind src/util/embedded.hpp, so that the binary
# needs no data folder. This file is also the script that writes it.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_files output)
    # Rewritten only when the list changes, which makes a removed file trigger a rebuild too.
    list(JOIN ARGN "\n" listing)
    file(CONFIGURE OUTPUT ${output}.list CONTENT "${listing}\n" @ONLY)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${output}.list ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding profiles and Python sources"
      VERBATIM)
  endfunction()
  return()
endif()

file(STRINGS ${OUTPUT}.list paths ENCODING UTF-8)
set(entries "")
foreach(path IN LISTS paths)
  if(path MATCHES "[.]so$")
    cmake_path(GET path FILENAME name)
    file(READ ${path} content HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" content "${content}")
    set(literal "\"${content}\"sv")
  else()
    file(RELATIVE_PATH name ${ROOT} ${path})
    file(READ ${path} content)
    set(literal "R\"embedded(${content})embedded\"sv")
  endif()
  string(APPEND entries "    EmbeddedFile{\"${name}\", ${literal}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"util/embedded.hpp\"

#include <array>

namespace tracevet::util {

std::span<const EmbeddedFile> embedded_files() {
  using namespace std::string_view_literals;
  static constexpr std::array files{
${entries}  };
  return files;
}

}  // namespace tracevet::util
")
