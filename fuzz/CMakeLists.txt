# Only the preset "fuzz" can link these. The others declare them so that clang-tidy sees them.
add_custom_target(fuzzers)
foreach(name IN ITEMS checkpoint npy text timestamp)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE kalta_objects)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
