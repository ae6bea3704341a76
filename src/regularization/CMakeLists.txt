kalta_add_layer(regularization USES runtime)
