add_subdirectory(common)
add_subdirectory(plugin)
add_subdirectory(preload)
add_subdirectory(wrapper)
