# libFuzzer targets. This is a project of its own, since it needs clang: see fuzz/README.md.
cmake_minimum_required(VERSION 3.22)
project(kalta_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
find_package(fmt REQUIRED)
include_directories(${root}/include ${root}/src)
add_compile_options(-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined,fuzzer)

# As an archive, it gives each target only what that one calls.
file(GLOB readers ${root}/src/io/*.cpp)
add_library(readers STATIC ${readers} ${root}/src/core/host_memory.cpp ${root}/src/core/series.cpp)
target_link_libraries(readers PUBLIC fmt::fmt csv)

foreach(name IN ITEMS npy text timestamp)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE readers)
endforeach()
