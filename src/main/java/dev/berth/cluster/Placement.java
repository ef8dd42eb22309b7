package dev.berth.cluster;

import java.util.List;

/** A whole decision: what a job gets on each of its nodes, in rank order. */
public record Placement(List<Share> shares) {
    public Placement {
        shares = List.copyOf(shares);
    }

    public List<String> nodes() {
        return shares.stream().map(Share::node).toList();
    }
}
