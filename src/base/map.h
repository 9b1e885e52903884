// A hash table from byte strings to pointers, in an arena.
#ifndef EW_MAP_H
#define EW_MAP_H

#include "base/context.h"

// All zeros is an empty map.
typedef struct {
    struct MapEntry *entries;
    uint32_t capacity, count;
} Map;

// NULL when the key is absent.
void *map_get(const Map *map, const void *key, size_t length);

// Adds or replaces. The key's bytes must outlive the map.
void map_put(Context *context, Map *map, const void *key, size_t length, void *value);

#endif
