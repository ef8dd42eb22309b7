package dev.berth.engine.place;

import dev.berth.cluster.ResourceUsage;

/**
 * How sure it is, from 0 to 1, that some kind of device will run out before the fleet does. Jobs to come are taken to
 * be like those that are running, so a kind is asked for in the proportion in which it is held.
 */
final class Scarcity {
    private Scarcity() {}

    /** Of a type, for the jobs that name it. */
    static double ofType(ResourceUsage usage, String typeKey) {
        long typed = usage.typedByType().getOrDefault(typeKey, 0L);
        return typed == 0 ? 0 : of(usage, typed, usage.freeByType().getOrDefault(typeKey, 0L));
    }

    /** Of whole nodes of this many devices, for the jobs that take so many on a node. */
    static double ofWholeNodes(ResourceUsage usage, int size) {
        long held = size == 1 ? 0 : usage.heldBySize().getOrDefault(size, 0L);
        return held == 0 ? 0 : of(usage, held, usage.wholeFrom(size));
    }

    /** One half where supply just meets demand. The eighth power leaves ample supply all but free of charge. */
    private static double of(ResourceUsage usage, long heldByThoseWhoNeedIt, long supply) {
        if (supply == 0) {
            return 1;
        }
        double demand = (double) heldByThoseWhoNeedIt / usage.held() * usage.free();
        double cover = supply / demand;
        double squared = cover * cover;
        return 1 / (1 + squared * squared * squared * squared);
    }
}
