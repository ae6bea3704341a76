# The objects serve twice: in the shared library, which exports the public API alone, and in the
# tests, which also reach what is hidden.
add_library(kalta_objects OBJECT)
target_include_directories(kalta_objects PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(kalta_objects PUBLIC KALTA_HAS_CUDA=$<BOOL:${KALTA_HAS_CUDA}>)
target_link_libraries(kalta_objects PUBLIC hwy::hwy TBB::tbb fmt::fmt Threads::Threads
                                           ${CMAKE_DL_LIBS})
if(KALTA_HAS_CUDA)
  target_link_libraries(kalta_objects PUBLIC CUDA::cudart_static)
endif()

# Each folder with a CMakeLists.txt adds one topic's sources.
file(GLOB topics CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(topic IN LISTS topics)
  cmake_path(GET topic PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
kalta_compile_by_folder(kalta_objects)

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
