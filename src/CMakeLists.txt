# What every layer is compiled with. One set of flags lets clang-tidy check their files together.
add_library(kalta_settings INTERFACE)
target_include_directories(kalta_settings INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(kalta_settings SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(kalta_settings INTERFACE KALTA_HAS_CUDA=$<BOOL:${KALTA_HAS_CUDA}>
                           CL_TARGET_OPENCL_VERSION=120 CL_USE_DEPRECATED_OPENCL_1_1_APIS)
target_link_libraries(kalta_settings INTERFACE hwy::hwy fmt::fmt OpenCL::Headers)

# The layers' objects serve twice: in the shared library, which exports the public API alone, and in
# the tests, which also reach what is hidden.
add_library(kalta_objects INTERFACE)

# Each folder is one layer.
file(GLOB layers CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(layer IN LISTS layers)
  cmake_path(GET layer PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_library(kalta SHARED)
add_library(kalta::kalta ALIAS kalta)
target_link_libraries(kalta PRIVATE kalta_objects)
target_include_directories(kalta PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Unlike a RUNPATH, an RPATH also serves the libraries that a wheel's bundled ones need.
target_link_options(kalta PRIVATE LINKER:--disable-new-dtags)
if(TARGET kalta_arrow)
  add_dependencies(kalta kalta_arrow)
endif()
target_compile_features(kalta PUBLIC cxx_std_20)
set_target_properties(kalta PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR})
