package dev.berth.engine.plan;

/**
 * What one plan may spend on searching, so that the same question always ends at the same point. A step is about the
 * work of judging one node.
 */
final class Steps {
    static final long PER_PLAN = 1_000_000;

    /** Storing or releasing one node's share in a snapshot, or placing it. */
    static final int PER_SHARE = 10;

    private long left;

    Steps(long left) {
        this.left = left;
    }

    void spend(long steps) {
        left -= steps;
    }

    void spendOnShares(long shares) {
        spend(PER_SHARE * shares);
    }

    /** One of so many equal parts of what is left, for a last search that is not worth it all. */
    Steps share(int parts) {
        return new Steps(left / parts);
    }

    long left() {
        return left;
    }

    boolean areSpent() {
        return left <= 0;
    }
}
