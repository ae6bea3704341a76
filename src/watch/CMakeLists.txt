kalta_add_layer(watch USES scan)
