kalta_add_layer(random USES backend)

install(FILES tables/NOTICE TYPE DOC RENAME NOTICE.random)
