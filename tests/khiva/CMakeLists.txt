# ThreadSanitizer cannot be combined with AddressSanitizer.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  return()
endif()

# The adapter once more, under the sanitizers, for test_sanitized.py. One unoptimised translation
# unit is the cheapest to compile.
get_target_property(sources khiva_c SOURCES)
add_library(khiva_c_sanitized MODULE ${sources})
target_include_directories(khiva_c_sanitized PRIVATE ${PROJECT_SOURCE_DIR}/compat/khiva)
target_link_libraries(khiva_c_sanitized PRIVATE kalta::kalta fmt::fmt Threads::Threads)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(khiva_c_sanitized PRIVATE ${sanitizers} -O0 -g1)
target_link_options(khiva_c_sanitized PRIVATE ${sanitizers})
set_target_properties(khiva_c_sanitized PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
