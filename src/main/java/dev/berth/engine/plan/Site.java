package dev.berth.engine.plan;

import dev.berth.cluster.Allocation;
import java.util.List;

/**
 * A node on which room can be made, and the ways to make it, the cheapest first.
 *
 * @param required whether no plan can do without it
 */
record Site(String node, boolean required, List<Way> ways) {
    /**
     * @param floor the part of the price that falls to this node. An allocation on several nodes is shared out among
     *     them, so the floors of a job's nodes never add up to more than the price of all that is released.
     */
    record Way(List<Allocation> released, double floor) {}

    Way cheapest() {
        return ways.get(0);
    }

    double floor() {
        return cheapest().floor;
    }
}
