package dev.berth.cluster.index;

import dev.berth.cluster.Node;
import org.jspecify.annotations.Nullable;

/**
 * Visits the wanted nodes of a {@link NodeTree} outward from a pivot: the keys from the pivot upward, then those below
 * it downward. Among equal keys, names always go upward.
 */
public final class TreeWalk {
    private record Path(NodeTree tree, @Nullable Path above) {}

    private final NodeTree root;
    private final Sieve sieve;
    private @Nullable Path path;
    private long lowestKey;
    private long highestKey = Long.MAX_VALUE;

    public TreeWalk(NodeTree root, long pivot, Sieve sieve) {
        this.root = root;
        this.sieve = sieve;
        lowestKey = pivot;
        descend(root);
    }

    /** A walk in the tree's own order. */
    public static TreeWalk upward(NodeTree root, Sieve sieve) {
        return new TreeWalk(root, Long.MIN_VALUE, sieve);
    }

    /** The next wanted node; absent at the end. */
    public @Nullable Node next() {
        while (true) {
            while (path != null && path.tree.key() <= highestKey) {
                NodeTree tree = path.tree;
                path = path.above;
                descend(tree.right());
                if (sieve.wants(tree.node())) {
                    return tree.node();
                }
            }
            path = null;
            NodeTree below = lowestKey == Long.MIN_VALUE ? null : highestBelow(root);
            if (below == null) {
                return null;
            }
            lowestKey = below.key();
            highestKey = below.key();
            descend(root);
        }
    }

    private void descend(@Nullable NodeTree from) {
        for (NodeTree tree = from; tree != null && sieve.mayHold(tree); ) {
            if (tree.key() < lowestKey) {
                tree = tree.right();
            } else {
                path = new Path(tree, path);
                tree = tree.left();
            }
        }
    }

    private @Nullable NodeTree highestBelow(@Nullable NodeTree tree) {
        if (tree == null || !sieve.mayHold(tree)) {
            return null;
        }
        if (tree.key() < lowestKey) {
            NodeTree higher = highestBelow(tree.right());
            if (higher != null || sieve.wants(tree.node())) {
                return higher != null ? higher : tree;
            }
        }
        return highestBelow(tree.left());
    }
}
