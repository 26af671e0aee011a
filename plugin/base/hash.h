/* hash.h - FNV-1a, for tables and fingerprints; no defence against chosen input */
#ifndef WARMPOOL_BASE_HASH_H
#define WARMPOOL_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* Continue `hash` over more bytes. The store keeps results, so they must not change. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
