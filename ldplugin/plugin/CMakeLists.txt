# mold restarts itself for any plugin whose name does not end in LLVMgold.so.
add_library(profmend_plugin MODULE plugin.c llvmgold.c plugin.map)
set_target_properties(profmend_plugin PROPERTIES PREFIX "" OUTPUT_NAME profmend-LLVMgold)
target_link_libraries(profmend_plugin PRIVATE profmend_request ${CMAKE_DL_LIBS})
target_link_options(profmend_plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map)
install(TARGETS profmend_plugin LIBRARY DESTINATION lib)
