kalta_add_test(random against_curand_test.cpp devices_test.cpp generator_test.cpp
               known_answers_test.cpp reference_test.cpp surrogates_test.cpp)
target_compile_definitions(test_random PRIVATE KALTA_REAL_CURAND="${KALTA_REAL_CURAND}")

# A program that exits with 77 where there is no GPU.
function(add_curand_test name)
  add_test(NAME random.${name} COMMAND ${ARGN})
  set_tests_properties(random.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

function(add_relink_test name library)
  add_executable(${name} relink.c)
  target_compile_definitions(${name} PRIVATE KALTA_HAS_CUDA=$<BOOL:${KALTA_HAS_CUDA}>)
  target_link_libraries(${name} PRIVATE ${library} m $<$<BOOL:${KALTA_HAS_CUDA}>:CUDA::cudart_static>)
  add_curand_test(${name}.host ${name})
  add_curand_test(${name}.device ${name} device)
endfunction()

add_relink_test(relink_kalta kalta_curand)
if(KALTA_HAS_CUDA AND KALTA_REAL_CURAND)
  add_relink_test(relink_nvidia ${KALTA_REAL_CURAND})
  # Linking the file, not the target, leaves NVIDIA's headers as the only ones.
  add_executable(curand_discrete discrete.cu)
  add_dependencies(curand_discrete kalta_curand)
  target_link_libraries(curand_discrete PRIVATE $<TARGET_FILE:kalta_curand>)
  set_target_properties(curand_discrete PROPERTIES CUDA_ARCHITECTURES 75-virtual
                                                   BUILD_RPATH $<TARGET_FILE_DIR:kalta_curand>)
  add_curand_test(curand_discrete curand_discrete)
endif()
