package dev.berth.store;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Grant;
import dev.berth.cluster.Share;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An allocation's hold on one node's resources, and how long it lasted.
 *
 * @param revision the revision that created the allocation
 * @param to absent while it is still held
 */
public record Tenure(
        String allocation,
        long revision,
        @Nullable String owner,
        String node,
        List<Grant> resources,
        Instant from,
        @Nullable Instant to) {

    public static Tenure of(Allocation allocation, Share share, @Nullable Instant to) {
        return new Tenure(
                allocation.id(),
                allocation.revision(),
                allocation.claim().owner(),
                share.node(),
                share.resources(),
                allocation.createdAt(),
                to);
    }
}
