package dev.berth.cluster;

import java.util.List;

/**
 * Nodes that were turned down for one reason.
 *
 * @param refusal the refusal of the one whose devices came closest, or else of the first
 * @param nodes the first few by name; {@code count} counts all
 */
public record Rejection(Refusal refusal, int count, List<String> nodes) {
    public Rejection {
        nodes = List.copyOf(nodes);
    }
}
