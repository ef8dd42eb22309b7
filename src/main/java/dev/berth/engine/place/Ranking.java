package dev.berth.engine.place;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Availability;
import dev.berth.cluster.Node;
import dev.berth.cluster.Policy;
import dev.berth.cluster.Usage;
import dev.berth.cluster.index.Cell;

/** Each policy's order over the nodes that fit one demand. A cost depends only on a node's class and cell. */
final class Ranking {
    /** The cost of each {@link Cell} of one class. */
    interface ClassCost {
        long of(int cell);
    }

    private final Policy policy;
    private final Usage usage;
    private final Demand demand;
    private final long end;

    Ranking(Policy policy, Usage usage, Demand demand) {
        this.policy = policy;
        this.usage = usage;
        this.demand = demand;
        end = Allocation.endSeconds(demand.job().request());
    }

    /** The costs in this node's class. */
    ClassCost costs(Node node) {
        ShapeDemand wanted = demand.on(node.shape());
        Availability available = node.available();
        return switch (policy) {
            case PACK -> new PackCost(usage, wanted, available);
            case FIRST_FIT -> constant(0);
            case BEST_FIT -> constant(wanted.freeDevices(available));
            case SPREAD -> constant(-wanted.freeDevices(available));
        };
    }

    Rank of(Node node) {
        return of(node, costs(node).of(Cell.of(node.available())));
    }

    Rank of(Node node, long cost) {
        return bound(node, cost, node.lastEndSeconds(), node.lastEndSeconds());
    }

    /** The best rank that nodes of one class can have if their last ends lie in this range. */
    Rank bound(Node first, long cost, long earliestEnd, long latestEnd) {
        if (policy != Policy.PACK) {
            return new Rank(first.weight(), cost, 0, 0, 0, first);
        }
        long covered = Math.min(latestEnd, end);
        int largest = first.available().largestFreeChunk();
        return new Rank(first.weight(), cost, covered, largest, Math.max(earliestEnd, covered), first);
    }

    private static ClassCost constant(long cost) {
        return cell -> cost;
    }
}
