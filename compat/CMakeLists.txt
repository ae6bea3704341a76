add_subdirectory(curand)
