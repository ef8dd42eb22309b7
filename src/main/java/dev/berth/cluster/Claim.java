package dev.berth.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asked to hold. An equal claim under the same id is a retry.
 *
 * @param request what Berth was to decide; absent for a pinned claim
 * @param pinned what someone else decided; empty where there is a request
 * @param priority higher is more important
 * @param leaseSeconds 0 for no lease
 * @param releaseOnExpiry whether the end of the lease frees the devices, or only marks the allocation
 */
public record Claim(
        @Nullable Request request,
        List<Pin> pinned,
        @Nullable String owner,
        int priority,
        boolean movable,
        int leaseSeconds,
        boolean releaseOnExpiry) {
    public static final int MAX_LEASE_SECONDS = 366 * 24 * 3600;

    public Claim {
        Require.that((request == null) != pinned.isEmpty(), "Give either request or pinned, with at least one node.");
        Require.atMost("pinned nodes", pinned.size(), Limits.NODES);
        pinned = List.copyOf(pinned);
        Require.that(
                pinned.size() < 2 || pinned.stream().map(Pin::node).distinct().count() == pinned.size(),
                "pinned names one node twice.");
        owner = owner == null ? null : Require.word("owner", owner);
        Require.inRange("leaseSeconds", leaseSeconds, 0, MAX_LEASE_SECONDS);
        Require.that(!releaseOnExpiry || leaseSeconds > 0, "onExpiry needs leaseSeconds.");
    }

    public static Claim of(Request request) {
        return new Claim(request, List.of(), null, 0, false, 0, false);
    }

    public static Claim of(List<Pin> pinned) {
        return new Claim(null, pinned, null, 0, false, 0, false);
    }

    public Claim withOwner(@Nullable String name) {
        return new Claim(request, pinned, name, priority, movable, leaseSeconds, releaseOnExpiry);
    }
}
