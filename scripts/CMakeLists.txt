# What other builds use: the CMake package, the Bazel repository, pkg-config, the manual and the packages.
# Each is laid out in the build folder as it is when installed.
set(prefix ${PROJECT_BINARY_DIR})

# For add_subdirectory and FetchContent, the same names as find_package gives.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_library(profmend::profmend ALIAS profmend)
  add_executable(profmend::command ALIAS profmend_command)
  add_executable(profmend::linker ALIAS profmend_wrapper)
  set_target_properties(profmend_wrapper PROPERTIES PROFMEND_LLVM_MAJOR ${PROFMEND_LLVM_MAJOR})
  add_dependencies(profmend_wrapper profmend_command)
  include(cmake/profmend-target.cmake)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${prefix}/lib/cmake/profmend/profmend-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(file profmend-config.cmake toolchain.cmake)
  configure_file(cmake/${file}.in ${prefix}/lib/cmake/profmend/${file} @ONLY)
endforeach()
foreach(name target graph install)
  configure_file(cmake/profmend-${name}.cmake ${prefix}/lib/cmake/profmend COPYONLY)
endforeach()
configure_file(package/profmend.pc.in ${prefix}/lib/pkgconfig/profmend.pc @ONLY)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${prefix}/include SYMBOLIC RESULT ignored)
install(DIRECTORY ${prefix}/lib/cmake ${prefix}/lib/pkgconfig DESTINATION lib)

# profmend reaches LLVM's files through these links, which the tarball replaces by copies.
set(llvm ${prefix}/lib/profmend/llvm)
file(MAKE_DIRECTORY ${llvm}/bin ${llvm}/lib)
foreach(tool ld.lld llvm-cxxmap llvm-objcopy llvm-profgen)
  file(CREATE_LINK ${PROFMEND_LLVM_BINDIR}/${tool} ${llvm}/bin/${tool} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROFMEND_LLVM_LIBDIR}/LLVMgold.so ${llvm}/lib/LLVMgold.so SYMBOLIC)
file(CREATE_LINK ${PROFMEND_LLVM_FILE} ${llvm}/lib/${PROFMEND_LLVM_SONAME} SYMBOLIC)
find_library(PROFMEND_ALLOCATOR NAMES libmimalloc.so.2 libmimalloc.so.3 DOC "The malloc that LLVM's backends run with")
if(PROFMEND_ALLOCATOR AND NOT PROFMEND_SANITIZE) # A sanitizer has an allocator of its own.
  file(CREATE_LINK ${PROFMEND_ALLOCATOR} ${llvm}/lib/allocator.so SYMBOLIC)
endif()
install(DIRECTORY ${llvm} DESTINATION lib/profmend)

# Bazel sees only what is inside a repository, so that has links to the programs, in the prefix's layout.
set(repository ${prefix}/lib/profmend/bazel)
file(MAKE_DIRECTORY ${repository}/bin ${repository}/lib/profmend)
file(GLOB files CONFIGURE_DEPENDS bazel/*)
foreach(file ${files})
  configure_file(${file} ${repository} COPYONLY)
endforeach()
foreach(file bin/profmend bin/ld.profmend lib/libprofmend.so.0 lib/profmend-LLVMgold.so
             lib/profmend/profmend-worker lib/profmend/preload.so lib/profmend/llvm)
  get_filename_component(folder ${repository}/${file} DIRECTORY)
  file(RELATIVE_PATH original ${folder} ${prefix}/${file})
  file(CREATE_LINK ${original} ${repository}/${file} SYMBOLIC)
endforeach()
install(DIRECTORY ${repository} DESTINATION lib/profmend USE_SOURCE_PERMISSIONS)

find_program(PROFMEND_HELP2MAN help2man)
if(PROFMEND_HELP2MAN AND PROJECT_IS_TOP_LEVEL)
  add_custom_command(OUTPUT ${prefix}/share/man/man1/profmend.1
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/manual-pages ${prefix}/bin ${prefix}/share/man/man1
                             ${PROJECT_VERSION}
                     DEPENDS package/manual-pages profmend_command profmend_wrapper VERBATIM)
  add_custom_target(profmend_manual ALL DEPENDS ${prefix}/share/man/man1/profmend.1)
  install(DIRECTORY ${prefix}/share/man DESTINATION share)
endif()
install(FILES package/completion.bash DESTINATION share/bash-completion/completions RENAME profmend)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/profmend)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/profmend RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/package/bundle.cmake)
  set(CPACK_PACKAGE_CONTACT "The profmend project" CACHE STRING "The maintainer that the .deb names")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${prefix}/lib)
  set(major ${PROFMEND_LLVM_MAJOR})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, clang-${major}, lld-${major}, llvm-${major}, llvm-${major}-linker-tools")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libmimalloc2.0)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mold, linux-perf")
  set(CPACK_OUTPUT_CONFIG_FILE ${prefix}/CPackConfig.cmake)
  include(CPack)
endif()
