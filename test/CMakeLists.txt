pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each unit/NAME_test.c is a cmocka program; the other files there are shared by all of them.
file(GLOB programs CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB helpers CONFIGURE_DEPENDS unit/*.c)
list(REMOVE_ITEM helpers ${programs})
add_library(profmend_test_helpers STATIC ${helpers})
target_link_libraries(profmend_test_helpers PUBLIC profmend_core PkgConfig::CMOCKA)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE profmend_test_helpers)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()
target_link_libraries(flow_test PRIVATE profmend_ir)
target_link_libraries(machine_test PRIVATE profmend_sampler)

# Each e2e/NAME.sh checks one behaviour on the real toolchain.
file(GLOB scripts CONFIGURE_DEPENDS e2e/*.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e/${name} COMMAND bash ${script})
  set_tests_properties(e2e/${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT
    "PROFMEND_PREFIX=${PROJECT_BINARY_DIR};LLVM_BINDIR=${PROFMEND_LLVM_BINDIR};PROFMEND_SANITIZE=${PROFMEND_SANITIZE}")
endforeach()

add_subdirectory(fuzz)
