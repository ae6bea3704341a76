add_subdirectory(curand)
add_subdirectory(khiva)
