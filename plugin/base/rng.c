#include "base/rng.h"

uint64_t rng_next(struct rng *rng)
{
    uint64_t mixed = rng->state += 0x9e3779b97f4a7c15U;

    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

double rng_unit(struct rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

int rng_between(struct rng *rng, int low, int high)
{
    return low + (int)(rng_unit(rng) * ((double)high - low + 1));
}

bool rng_chance(struct rng *rng, double probability)
{
    return rng_unit(rng) < probability;
}
