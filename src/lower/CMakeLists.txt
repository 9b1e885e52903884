ew_layer(lower
    SOURCES casts.c graph.c halves.c inline.c integers.c nan.c phases.c print.c schedule.c simplify.c stages.c tile.c verify.c
    USES ew_parser m)
