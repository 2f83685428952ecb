# CPack runs this on each package's files. The .deb depends on Debian's libraries, and the tarball holds them.
if(CPACK_GENERATOR STREQUAL TGZ)
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/bundle ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
endif()
