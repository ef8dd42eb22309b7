package dev.berth.engine.plan;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Request;
import dev.berth.engine.place.Placer;
import dev.berth.engine.place.topology.Effort;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one plan may spend on searching, so that the same question always ends at the same point. A step is about the
 * work of judging one node.
 */
final class Steps {
    static final long PER_PLAN = 1_000_000;

    /** Storing or releasing one node's share in a snapshot, or placing it. */
    static final int PER_SHARE = 10;

    /**
     * A placement is charged by its shares, but one for consecutive nodes, boxes or uneven tasks may search the whole
     * fleet. So a plan also ends when its placements have done this many times the work that it began with.
     */
    private static final int PLACING_PER_STEP = 10;

    private final Effort placing;
    private final long mostPlacing;
    private long left;

    Steps(long left) {
        this(left, new Effort(), PLACING_PER_STEP * left);
    }

    private Steps(long left, Effort placing, long mostPlacing) {
        this.left = left;
        this.placing = placing;
        this.mostPlacing = mostPlacing;
    }

    Outcome<Placement> place(Cluster cluster, Request request) {
        return place(cluster, request, null);
    }

    Outcome<Placement> place(Cluster cluster, Request request, @Nullable Set<String> offeredNodes) {
        return Placer.place(cluster, request, offeredNodes, placing);
    }

    void spend(long steps) {
        left -= steps;
    }

    void spendOnShares(long shares) {
        spend(PER_SHARE * shares);
    }

    /** One of so many equal parts of what is left, for a last search that is not worth it all. */
    Steps share(int parts) {
        return new Steps(left / parts, placing, mostPlacing);
    }

    long left() {
        return left;
    }

    boolean areSpent() {
        return left <= 0 || placing.inNodes() > mostPlacing;
    }
}
