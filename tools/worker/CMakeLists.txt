add_executable(profmend-worker main.c)
target_link_libraries(profmend-worker PRIVATE profmend_ir)
set_target_properties(profmend-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROFMEND_PRIVATE_DIRECTORY}
                                                 INSTALL_RPATH ${PROFMEND_LLVM_LIBDIR})
add_dependencies(profmend profmend-worker)
install(TARGETS profmend-worker RUNTIME DESTINATION lib/profmend)
