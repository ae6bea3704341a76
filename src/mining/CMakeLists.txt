kalta_add_layer(mining USES join)
