pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(profmend_wrapper ${sources})
set_target_properties(profmend_wrapper PROPERTIES OUTPUT_NAME ld.profmend)
target_link_libraries(profmend_wrapper PRIVATE profmend_request PkgConfig::JANSSON)
add_dependencies(profmend_wrapper profmend_plugin profmend_preload)
install(TARGETS profmend_wrapper RUNTIME DESTINATION bin)

# A plugin built with AddressSanitizer works only in a linker that starts with its runtime.
if(PROFMEND_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_compile_definitions(profmend_wrapper PRIVATE PROFMEND_SANITIZER_RUNTIME="${runtime}")
endif()
