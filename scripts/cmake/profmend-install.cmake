# Runs at the end of `cmake --install`. The static libraries of a profmend target hold bitcode, which only a
# recent clang can link, so their installed copies are compiled to native code. Fat LTO objects would do the
# same, but would run code generation twice in every build.
cmake_policy(VERSION 4.4)

# Members may share a name, so each is extracted by its number among its namesakes, into a folder of its own.
function(_profmend_compile_archive compiler archiver archive)
  set(work "${archive}.profmend")
  file(REMOVE_RECURSE "${work}")
  execute_process(COMMAND "${archiver}" t "${archive}" OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" names "${names}")
  set(members "")
  set(has_bitcode FALSE)
  foreach(name IN LISTS names)
    math(EXPR count_${name} "0${count_${name}} + 1")
    set(folder "${work}/${count_${name}}")
    file(MAKE_DIRECTORY "${folder}")
    execute_process(COMMAND "${archiver}" xN ${count_${name}} "${archive}" "${name}" WORKING_DIRECTORY "${folder}"
                    COMMAND_ERROR_IS_FATAL ANY)
    file(READ "${folder}/${name}" magic LIMIT 4 HEX)
    if(magic STREQUAL "4243c0de")
      set(has_bitcode TRUE)
      execute_process(COMMAND "${compiler}" -O2 -fPIC -ffunction-sections -fdata-sections -w -c -x ir "${folder}/${name}"
                              -o "${work}/native.o" COMMAND_ERROR_IS_FATAL ANY)
      file(RENAME "${work}/native.o" "${folder}/${name}")
    endif()
    list(APPEND members "${count_${name}}/${name}")
  endforeach()
  if(has_bitcode)
    message(STATUS "Compiled to native code: ${archive}")
    execute_process(COMMAND "${archiver}" qcs native.a ${members} WORKING_DIRECTORY "${work}" COMMAND_ERROR_IS_FATAL ANY)
    file(RENAME "${work}/native.a" "${archive}")
  endif()
  file(REMOVE_RECURSE "${work}")
endfunction()

function(_profmend_compile_installed compiler archiver libraries)
  foreach(file IN LISTS CMAKE_INSTALL_MANIFEST_FILES)
    cmake_path(GET file FILENAME name)
    if(name IN_LIST libraries)
      set(archive "$ENV{DESTDIR}${file}")
      cmake_path(ABSOLUTE_PATH archive)
      _profmend_compile_archive("${compiler}" "${archiver}" "${archive}")
    endif()
  endforeach()
endfunction()
