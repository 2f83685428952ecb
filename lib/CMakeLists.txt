pkg_check_modules(SUPPORT REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(CORE REQUIRED IMPORTED_TARGET libmd zlib libzstd libelf jansson)
find_package(Threads REQUIRED)
find_library(IBERTY_LIBRARY NAMES iberty_pic iberty REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(profmend_support STATIC ${sources})
target_include_directories(profmend_support PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(profmend_support PUBLIC PkgConfig::SUPPORT Threads::Threads)

# Everything but lib/ir, so that only the worker process loads LLVM.
file(GLOB sources CONFIGURE_DEPENDS
     names/*.c profile/*.c shape/*.c match/*.c preinline/*.c backend/*.c count/*.c merge/*.c bitcode/*.c elf/*.c report/*.c
     record/*.c stage/*.c)
add_library(profmend_core STATIC ${sources})
target_link_libraries(profmend_core PUBLIC profmend_support PkgConfig::CORE ${IBERTY_LIBRARY} m)

add_library(profmend SHARED ${CMAKE_CURRENT_SOURCE_DIR}/profmend.map $<TARGET_OBJECTS:profmend_core>)
target_link_libraries(profmend PRIVATE profmend_core)
target_include_directories(profmend INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:include>)
target_link_options(profmend PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/profmend.map)
set_target_properties(profmend PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C)
install(TARGETS profmend LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/profmend DESTINATION include)

add_subdirectory(ir)
add_subdirectory(report)
