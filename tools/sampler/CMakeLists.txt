add_library(profmend_sampler STATIC hardware.c program.c)
target_include_directories(profmend_sampler PUBLIC ..)
target_link_libraries(profmend_sampler PUBLIC profmend_core)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_sources(profmend_sampler PRIVATE bursts.c code.c deadline.c engine.c machine.c resume.c software.c
                                          stopwatch.c stub.c tally.c thread.c timer.c)
  target_link_libraries(profmend_sampler PUBLIC ${ZYDIS_LIBRARY})
  # While the engine runs, the vector registers are the recorded program's: neither it nor a library may use them.
  set_source_files_properties(engine.c PROPERTIES COMPILE_OPTIONS
                              "-mgeneral-regs-only;-ffreestanding;-fno-sanitize=all;-O2")
endif()

add_executable(profmend-sampler main.c)
target_link_libraries(profmend-sampler PRIVATE profmend_sampler)
set_target_properties(profmend-sampler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROFMEND_PRIVATE_DIRECTORY})
add_dependencies(profmend profmend-sampler)
install(TARGETS profmend-sampler RUNTIME DESTINATION lib/profmend)
