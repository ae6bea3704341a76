kalta_require(Eigen3 libeigen3-dev 3.4 CONFIG)
kalta_require(Boost libboost-dev CONFIG)

kalta_add_layer(regression USES runtime)
target_include_directories(kalta_regression SYSTEM PRIVATE ${EIGEN3_INCLUDE_DIRS} ${Boost_INCLUDE_DIRS})
# These two spend little time in their own code, and take several times as long to optimise fully.
set_source_files_properties(decompositions.cpp linear.cpp PROPERTIES COMPILE_OPTIONS -O1)
