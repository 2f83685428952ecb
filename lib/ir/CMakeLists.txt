file(GLOB sources CONFIGURE_DEPENDS *.c counting/*.c)
add_library(profmend_ir STATIC ${sources})
target_include_directories(profmend_ir SYSTEM PUBLIC ${PROFMEND_LLVM_INCLUDEDIR})
target_link_libraries(profmend_ir PUBLIC profmend_core ${PROFMEND_LLVM_LIBRARY})
