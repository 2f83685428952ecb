add_subdirectory(profmend)
add_subdirectory(sampler)
add_subdirectory(worker)
