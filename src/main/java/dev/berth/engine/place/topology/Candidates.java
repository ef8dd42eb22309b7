package dev.berth.engine.place.topology;

import dev.berth.cluster.Node;
import java.util.Comparator;
import java.util.Iterator;
import java.util.function.Predicate;

/** The nodes that could each take a part of one job. An instance serves one decision, on one thread. */
public interface Candidates {
    /** Whether the node can take its part. Labels, excluded nodes, state, devices, cores and memory all count. */
    boolean fits(Node node);

    /**
     * A looser test that every fitting node passes. It depends on nothing but the node, is safe for any thread, holds
     * no snapshot, and is equal for like requests, so its counts may be remembered beside nodes that have not changed.
     */
    Predicate<Node> roughly();

    /** As {@link #roughly}, with the exact CPUs and memory. It is seldom wrong, but fewer requests share it. */
    Predicate<Node> closely();

    /** As {@link #roughly}, with the CPUs and memory rounded up, so that some fitting nodes fail it. */
    Predicate<Node> amply();

    /** The policy's order over fitting nodes, the best first. It starts with the weight and ends with the name. */
    Comparator<Node> preference();

    /** The fitting nodes in that order. It is lazy, and costs by what is taken from it. */
    Iterator<Node> inPreferredOrder();

    /** Whether nodes are judged as if idle, healthy and active, to tell "not now" from "never". */
    boolean assumesIdle();
}
