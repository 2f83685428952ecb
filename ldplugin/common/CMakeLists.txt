add_library(profmend_request STATIC request.c)
target_include_directories(profmend_request PUBLIC ..)
target_link_libraries(profmend_request PUBLIC profmend profmend_support)
