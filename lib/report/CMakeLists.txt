# The page's three sources become one array of bytes in html.c.
foreach(part html css js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
  file(READ page/page.${part} ${part})
endforeach()
string(REPLACE "<link rel=\"stylesheet\" href=\"page.css\">" "<style>\n${css}</style>" html "${html}")
string(REPLACE "<script src=\"page.js\"></script>" "<script>\n${js}</script>" html "${html}")
profmend_embed(page.inc "${html}")
target_include_directories(profmend_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
