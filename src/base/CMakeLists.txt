ew_layer(base SOURCES context.c diagnostic.c map.c types.c USES ew_runtime_objects m)
