package dev.berth.cluster.index;

import dev.berth.cluster.Node;

/** Tells a walk over a {@link NodeTree} which nodes it wants, and which subtrees it can pass by. */
public interface Sieve {
    /** False only if the subtree holds no node that is wanted. */
    boolean mayHold(NodeTree subtree);

    boolean wants(Node node);
}
