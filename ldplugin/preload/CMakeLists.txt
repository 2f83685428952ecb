add_library(profmend_preload MODULE preload.c)
set_target_properties(profmend_preload PROPERTIES PREFIX "" OUTPUT_NAME preload
                      LIBRARY_OUTPUT_DIRECTORY ${PROFMEND_PRIVATE_DIRECTORY})
# It runs in linkers that have no sanitizer runtime.
target_compile_options(profmend_preload PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(profmend_preload PRIVATE -fno-sanitize=all)
install(TARGETS profmend_preload LIBRARY DESTINATION lib/profmend)
