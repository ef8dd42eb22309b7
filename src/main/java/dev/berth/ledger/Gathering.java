package dev.berth.ledger;

import java.time.Duration;

/**
 * Where many write at once, a round waits briefly for half of them. Otherwise it would start with the first few who are
 * back, and spend the processors that the others need on a sync for each handful.
 *
 * @param awaited how many writes are worth waiting for
 */
record Gathering(int awaited, long untilNanos) {
    static final Gathering NONE = new Gathering(0, 0);

    private static final long LONGEST_NANOS = Duration.ofMillis(2).toNanos();

    /** After a round of this length, at whose end so many writes were waiting or in progress. */
    static Gathering after(long roundNanos, int writers, int maxBatch, long nowNanos) {
        return new Gathering(Math.min(writers / 2, maxBatch), nowNanos + Math.min(roundNanos, LONGEST_NANOS));
    }

    /** The writer waits for the first write in any case, so that takes no gathering. */
    boolean goesOn(int waiting, long nowNanos) {
        return awaited > 1 && waiting < awaited && nowNanos - untilNanos < 0;
    }
}
