file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(profmend_request STATIC ${sources})
target_include_directories(profmend_request PUBLIC ..)
target_link_libraries(profmend_request PUBLIC profmend profmend_support ${IBERTY_LIBRARY})
