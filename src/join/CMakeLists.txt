kalta_require(xxHash libxxhash-dev)

kalta_add_layer(join USES backend)
target_include_directories(kalta_join SYSTEM PRIVATE ${xxHash_INCLUDE_DIR})
