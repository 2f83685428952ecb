# Each NAME_fuzz.c is a libFuzzer target. scripts/fuzz builds and runs them.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
add_custom_target(fuzzers)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  # Without libFuzzer they are only compiled, which keeps them in step with the code and linted.
  if(PROFMEND_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(${name} ${source} ../unit/fitting.c ../unit/sketch.c)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE profmend_core)
  add_dependencies(fuzzers ${name})
endforeach()

# Parsers from outside the core library are compiled in, so that no target loads LLVM.
if(PROFMEND_SANITIZE MATCHES "fuzzer-no-link")
  target_sources(response_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/ldplugin/common/line.c
                                       ${PROJECT_SOURCE_DIR}/ldplugin/common/request.c)
endif()
target_include_directories(response_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/ldplugin)
