/* rng.h - repeatable random numbers (SplitMix64), for jitter and simulation; not for secrets */
#ifndef WARMPOOL_BASE_RNG_H
#define WARMPOOL_BASE_RNG_H

#include <stdbool.h>
#include <stdint.h>

/* Any state is a valid seed. */
struct rng {
    uint64_t state;
};

uint64_t rng_next(struct rng *rng);
/* From 0 up to but not including 1. */
double rng_unit(struct rng *rng);
/* From low to high, both included. */
int rng_between(struct rng *rng, int low, int high);
bool rng_chance(struct rng *rng, double probability);

#endif
