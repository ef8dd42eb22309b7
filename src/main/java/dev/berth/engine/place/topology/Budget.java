package dev.berth.engine.place.topology;

/** The steps left to a search that could otherwise take exponential time. Steps, unlike time, give repeatable answers. */
final class Budget {
    static final long STEPS = 1_000_000;

    private final Effort effort;
    private long left;
    private boolean cutShort;

    Budget(long steps, Effort effort) {
        this.effort = effort;
        left = steps;
    }

    /** Whether the search may go on. */
    boolean spend(long steps) {
        // Work that the budget does not cover is not done.
        effort.addSteps(steps <= left ? steps : 0);
        left -= steps;
        cutShort |= left < 0;
        return left >= 0;
    }

    /** Notes that a part of the search was too large to try. */
    void skip() {
        cutShort = true;
    }

    /** Whether finding nothing proves nothing. */
    boolean wasCutShort() {
        return cutShort;
    }
}
