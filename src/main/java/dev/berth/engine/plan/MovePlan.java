package dev.berth.engine.plan;

import dev.berth.cluster.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to move, and what the job then gets.
 *
 * @param moves in an order in which each destination is free once its own allocation has been released
 * @param placement absent in a plan that only empties nodes
 * @param minimal whether it is proven that no plan has fewer moves
 */
public record MovePlan(List<Move> moves, @Nullable Placement placement, boolean minimal) {
    public record Move(String allocation, Placement to) {}
}
