kalta_add_layer(features USES backend)
