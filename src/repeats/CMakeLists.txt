file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(kalta_objects PRIVATE ${sources})
