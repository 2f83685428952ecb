# The page's three sources become one file, which html.c embeds.
foreach(part html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
  file(READ page/page.${part} ${part})
endforeach()
string(REPLACE "<link rel=\"stylesheet\" href=\"page.css\">" "<style>\n${css}</style>" html "${html}")
string(REPLACE "<script src=\"page.js\"></script>" "<script>\n${js}</script>" html "${html}")
file(CONFIGURE OUTPUT page.html CONTENT @html@ @ONLY)
target_compile_options(profmend_core PRIVATE --embed-dir=${CMAKE_CURRENT_BINARY_DIR})
