package dev.berth.cluster.index;

import dev.berth.cluster.Node;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A persistent, weight-balanced tree of nodes, ordered by a number and then by name. Each subtree knows the range of
 * what its nodes have left, so a search can judge it whole without entering it. An empty tree is null.
 */
public final class NodeTree {
    // The one pair of whole numbers that keeps a weight-balanced tree correct (Hirai and Yamamoto, 2011).
    private static final int IMBALANCE = 3;
    private static final int DOUBLE_ROTATION = 2;

    private final long key;
    private final Node node;

    // Copied from the node: in a large fleet each one on a write's path would be a wait for main memory.
    private final String sortKey;
    private final int cores;
    private final long memoryMib;
    private final long labels;

    private final @Nullable NodeTree left;
    private final @Nullable NodeTree right;
    private final int size;
    private final int fewestCores;
    private final int mostCores;
    private final long leastMemoryMib;
    private final long mostMemoryMib;
    private final long anyLabels;
    private final long allLabels;

    // Built on first use. A race builds equal values.
    private @Nullable Leftovers leftovers;

    private NodeTree(long key, Node node) {
        this.key = key;
        this.node = node;
        sortKey = node.sortKey();
        left = right = null;
        size = 1;
        cores = fewestCores = mostCores = node.available().freeCoreCount();
        memoryMib = leastMemoryMib = mostMemoryMib = node.available().freeMemoryMib();
        labels = anyLabels = allLabels = node.labelBits();
    }

    /** The node at the root of another tree, between two new sides. */
    private NodeTree(@Nullable NodeTree left, NodeTree root, @Nullable NodeTree right) {
        key = root.key;
        node = root.node;
        sortKey = root.sortKey;
        cores = root.cores;
        memoryMib = root.memoryMib;
        labels = root.labels;
        this.left = left;
        this.right = right;
        size = size(left) + 1 + size(right);
        NodeTree a = left == null ? right : left;
        NodeTree b = right == null ? left : right;
        if (a == null || b == null) {
            fewestCores = cores;
            mostCores = cores;
            leastMemoryMib = memoryMib;
            mostMemoryMib = memoryMib;
            anyLabels = labels;
            allLabels = labels;
        } else {
            fewestCores = Math.min(cores, Math.min(a.fewestCores, b.fewestCores));
            mostCores = Math.max(cores, Math.max(a.mostCores, b.mostCores));
            leastMemoryMib = Math.min(memoryMib, Math.min(a.leastMemoryMib, b.leastMemoryMib));
            mostMemoryMib = Math.max(memoryMib, Math.max(a.mostMemoryMib, b.mostMemoryMib));
            anyLabels = labels | a.anyLabels | b.anyLabels;
            allLabels = labels & a.allLabels & b.allLabels;
        }
    }

    static NodeTree plus(@Nullable NodeTree tree, long key, Node node) {
        if (tree == null) {
            return new NodeTree(key, node);
        }
        return tree.comesAfter(key, node)
                ? tree.balanced(plus(tree.left, key, node), tree.right)
                : tree.balanced(tree.left, plus(tree.right, key, node));
    }

    /** The tree less a node that it holds under this key. */
    static @Nullable NodeTree minus(@Nullable NodeTree holder, long key, Node node) {
        NodeTree tree = Objects.requireNonNull(holder);
        if (!node.equals(tree.node)) {
            return tree.comesAfter(key, node)
                    ? tree.balanced(minus(tree.left, key, node), tree.right)
                    : tree.balanced(tree.left, minus(tree.right, key, node));
        }
        if (tree.left == null || tree.right == null) {
            return tree.left == null ? tree.right : tree.left;
        }
        return tree.right.lowest().balanced(tree.left, tree.right.minusLowest());
    }

    private @Nullable NodeTree minusLowest() {
        return left == null ? right : balanced(left.minusLowest(), right);
    }

    /** This root's own node between two sides that are at most one step out of balance. */
    private NodeTree balanced(@Nullable NodeTree low, @Nullable NodeTree high) {
        if (high != null && weight(high) > IMBALANCE * weight(low)) {
            NodeTree inner = high.left;
            return inner == null || weight(inner) < DOUBLE_ROTATION * weight(high.right)
                    ? high.between(between(low, inner), high.right)
                    : inner.between(between(low, inner.left), high.between(inner.right, high.right));
        }
        if (low != null && weight(low) > IMBALANCE * weight(high)) {
            NodeTree inner = low.right;
            return inner == null || weight(inner) < DOUBLE_ROTATION * weight(low.left)
                    ? low.between(low.left, between(inner, high))
                    : inner.between(low.between(low.left, inner.left), between(inner.right, high));
        }
        return between(low, high);
    }

    private NodeTree between(@Nullable NodeTree low, @Nullable NodeTree high) {
        return new NodeTree(low, this, high);
    }

    private boolean comesAfter(long otherKey, Node other) {
        return key != otherKey ? key > otherKey : sortKey.compareTo(other.sortKey()) > 0;
    }

    NodeTree lowest() {
        return left == null ? this : left.lowest();
    }

    private static int size(@Nullable NodeTree tree) {
        return tree == null ? 0 : tree.size;
    }

    private static int weight(@Nullable NodeTree tree) {
        return size(tree) + 1;
    }

    /** The key of the node at the root. */
    public long key() {
        return key;
    }

    /** The node at the root. */
    public Node node() {
        return node;
    }

    int freeCoresAtRoot() {
        return cores;
    }

    long freeMemoryMibAtRoot() {
        return memoryMib;
    }

    long labelsAtRoot() {
        return labels;
    }

    public @Nullable NodeTree left() {
        return left;
    }

    public @Nullable NodeTree right() {
        return right;
    }

    public int size() {
        return size;
    }

    /** Made from every node when first asked for, and again after a write below this root; so ask only small trees. */
    public Leftovers leftovers() {
        Leftovers known = leftovers;
        if (known == null) {
            known = new Leftovers(this);
            leftovers = known;
        }
        return known;
    }

    public int fewestCores() {
        return fewestCores;
    }

    public int mostCores() {
        return mostCores;
    }

    public long leastMemoryMib() {
        return leastMemoryMib;
    }

    public long mostMemoryMib() {
        return mostMemoryMib;
    }

    /** The label bits that at least one of its nodes has. */
    public long anyLabels() {
        return anyLabels;
    }

    /** The label bits that all of its nodes have. */
    public long allLabels() {
        return allLabels;
    }
}
