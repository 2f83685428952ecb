cmake_minimum_required(VERSION 4.4)
project(profmend VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Mends stale sample profiles inside LTO links")

if(NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 19))
  message(FATAL_ERROR "profmend is written in C23, and needs GCC 16 or clang 19 or later. The C compiler is "
                      "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}: set CC, and configure a new build folder.")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  # As a tool of another project's build, profmend is the same in every configuration and is not installed.
  add_compile_options(-O2)
  set(CMAKE_DEBUG_POSTFIX "")
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL TRUE)
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(PROFMEND_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PROFMEND_WERROR "Treat warnings as errors" OFF)
set(PROFMEND_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE PROFMEND_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -ffp-contract=off -fno-semantic-interposition $<$<BOOL:${PROFMEND_WERROR}>:-Werror>)
if(PROFMEND_SANITIZE)
  add_compile_options(-fsanitize=${PROFMEND_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PROFMEND_SANITIZE})
endif()

find_program(PROFMEND_LLVM_CONFIG NAMES llvm-config-22 llvm-config-19 llvm-config REQUIRED
             DOC "llvm-config of the LLVM that compiles the programs to be linked")
foreach(query version bindir includedir libdir)
  string(TOUPPER ${query} variable)
  execute_process(COMMAND ${PROFMEND_LLVM_CONFIG} --${query} OUTPUT_VARIABLE PROFMEND_LLVM_${variable}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" PROFMEND_LLVM_MAJOR ${PROFMEND_LLVM_VERSION})
find_library(PROFMEND_LLVM_LIBRARY NAMES LLVM-${PROFMEND_LLVM_MAJOR} LLVM HINTS ${PROFMEND_LLVM_LIBDIR} REQUIRED)
file(REAL_PATH ${PROFMEND_LLVM_LIBRARY} PROFMEND_LLVM_FILE)
cmake_path(GET PROFMEND_LLVM_FILE FILENAME PROFMEND_LLVM_SONAME)
add_compile_definitions(PROFMEND_LLVM_MAJOR=${PROFMEND_LLVM_MAJOR} PROFMEND_LLVM_SONAME="${PROFMEND_LLVM_SONAME}")
find_package(PkgConfig REQUIRED)

# The build folder has the layout of an installed prefix, and the parts find one another by relative
# paths, so both can be moved: bin/, lib/ and, for what users do not call, lib/profmend/.
# A generator expression keeps a multi-configuration generator from adding a folder of its own.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
set(PROFMEND_PRIVATE_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/profmend>)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

add_subdirectory(lib)
add_subdirectory(ldplugin)
add_subdirectory(tools)
add_subdirectory(scripts)
if(PROFMEND_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
