# Lines, least squares and polynomials.
kalta_require(Eigen3 libeigen3-dev 3.4 CONFIG)
kalta_require(Boost libboost-dev CONFIG)
target_include_directories(kalta_objects SYSTEM PRIVATE ${EIGEN3_INCLUDE_DIRS} ${Boost_INCLUDE_DIRS})

target_sources(kalta_objects PRIVATE
  curve.cpp decompositions.cpp least_squares.cpp linear.cpp polynomial.cpp
  ${PROJECT_SOURCE_DIR}/src/backend/cpu/each_series.cpp)

# These two spend little time in their own code, and take several times as long to optimise fully.
set_source_files_properties(decompositions.cpp linear.cpp TARGET_DIRECTORY kalta_objects
                            PROPERTIES COMPILE_OPTIONS -O1)
