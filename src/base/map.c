// A hash table with linear probing.
#include "base/map.h"

#include <string.h>

struct MapEntry {
    const void *key;
    void *value;
    uint32_t length, hash;
};

static uint32_t hash_bytes(const unsigned char *bytes, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash + bytes[i] + 1) * 0x9e3779b97f4a7c15; // 2^64 over the golden ratio
    return hash >> 32;
}

// The key's entry, or the empty one where it belongs.
static struct MapEntry *probe(const Map *map, const void *key, size_t length, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        struct MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->length == length &&
                            memcmp(entry->key, key, length) == 0))
            return entry;
    }
}

void *map_get(const Map *map, const void *key, size_t length) {
    return map->count ? probe(map, key, length, hash_bytes(key, length))->value : NULL;
}

static void double_capacity(Context *context, Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = NEW(context, struct MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        struct MapEntry entry = old.entries[i];
        if (entry.key)
            *probe(map, entry.key, entry.length, entry.hash) = entry;
    }
}

void map_put(Context *context, Map *map, const void *key, size_t length, void *value) {
    if (2 * map->count >= map->capacity)
        double_capacity(context, map);
    uint32_t hash = hash_bytes(key, length);
    struct MapEntry *entry = probe(map, key, length, hash);
    map->count += !entry->key;
    *entry = (struct MapEntry){key, value, length, hash};
}
