package dev.berth.cluster.index;

import dev.berth.cluster.Node;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A persistent, weight-balanced tree of nodes, ordered by their last expected end and then by name. Each subtree knows
 * the range of what its nodes have left, so a search can judge it whole without entering it. An empty tree is null.
 */
public final class NodeTree {
    // The one pair of whole numbers that keeps a weight-balanced tree correct (Hirai and Yamamoto, 2011).
    private static final int IMBALANCE = 3;
    private static final int DOUBLE_ROTATION = 2;

    private final Node node;
    private final @Nullable NodeTree left;
    private final @Nullable NodeTree right;
    private final int size;
    private final Node first;
    private final long earliestEnd;
    private final long latestEnd;
    private final int fewestCores;
    private final int mostCores;
    private final long leastMemoryMib;
    private final long mostMemoryMib;
    private final long anyLabels;
    private final long allLabels;

    /** @param first the first by name of all its nodes */
    private NodeTree(@Nullable NodeTree left, Node node, @Nullable NodeTree right, Node first) {
        this.node = node;
        this.left = left;
        this.right = right;
        this.first = first;
        size = size(left) + 1 + size(right);
        earliestEnd = left == null ? node.lastEndSeconds() : left.earliestEnd;
        latestEnd = right == null ? node.lastEndSeconds() : right.latestEnd;
        int cores = node.available().freeCoreCount();
        long memory = node.available().freeMemoryMib();
        long labels = node.labelBits();
        NodeTree a = left == null ? right : left;
        NodeTree b = right == null ? left : right;
        fewestCores = a == null || b == null ? cores : Math.min(cores, Math.min(a.fewestCores, b.fewestCores));
        mostCores = a == null || b == null ? cores : Math.max(cores, Math.max(a.mostCores, b.mostCores));
        leastMemoryMib =
                a == null || b == null ? memory : Math.min(memory, Math.min(a.leastMemoryMib, b.leastMemoryMib));
        mostMemoryMib = a == null || b == null ? memory : Math.max(memory, Math.max(a.mostMemoryMib, b.mostMemoryMib));
        anyLabels = a == null || b == null ? labels : labels | a.anyLabels | b.anyLabels;
        allLabels = a == null || b == null ? labels : labels & a.allLabels & b.allLabels;
    }

    static NodeTree plus(@Nullable NodeTree tree, Node node) {
        if (tree == null) {
            return new NodeTree(null, node, null, node);
        }
        boolean goesLeft = compare(node, tree.node) < 0;
        NodeTree grown = plus(goesLeft ? tree.left : tree.right, node);
        // Names are costly to compare, and the newcomer can lead this tree only if it leads its own side.
        Node first = isSame(grown.first, node) ? earlier(node, tree.first) : tree.first;
        return goesLeft ? balanced(grown, tree.node, tree.right, first) : balanced(tree.left, tree.node, grown, first);
    }

    /** @param node one that the tree holds */
    static @Nullable NodeTree minus(@Nullable NodeTree holder, Node node) {
        NodeTree tree = Objects.requireNonNull(holder);
        NodeTree left = tree.left;
        NodeTree right = tree.right;
        Node middle = tree.node;
        if (!isSame(node, middle)) {
            if (compare(node, middle) < 0) {
                left = minus(left, node);
            } else {
                right = minus(right, node);
            }
        } else if (left == null || right == null) {
            return left == null ? right : left;
        } else {
            middle = right.lowest();
            right = minus(right, middle);
        }
        return balanced(left, middle, right, isSame(tree.first, node) ? firstOf(left, middle, right) : tree.first);
    }

    private static NodeTree balanced(@Nullable NodeTree left, Node node, @Nullable NodeTree right, Node first) {
        if (right != null && weight(right) > IMBALANCE * weight(left)) {
            NodeTree inner = right.left;
            return inner == null || weight(inner) < DOUBLE_ROTATION * weight(right.right)
                    ? new NodeTree(joined(left, node, inner), right.node, right.right, first)
                    : new NodeTree(
                            joined(left, node, inner.left),
                            inner.node,
                            joined(inner.right, right.node, right.right),
                            first);
        }
        if (left != null && weight(left) > IMBALANCE * weight(right)) {
            NodeTree inner = left.right;
            return inner == null || weight(inner) < DOUBLE_ROTATION * weight(left.left)
                    ? new NodeTree(left.left, left.node, joined(inner, node, right), first)
                    : new NodeTree(
                            joined(left.left, left.node, inner.left),
                            inner.node,
                            joined(inner.right, node, right),
                            first);
        }
        return new NodeTree(left, node, right, first);
    }

    private static NodeTree joined(@Nullable NodeTree left, Node node, @Nullable NodeTree right) {
        return new NodeTree(left, node, right, firstOf(left, node, right));
    }

    private static Node firstOf(@Nullable NodeTree left, Node node, @Nullable NodeTree right) {
        Node first = left == null ? node : earlier(left.first, node);
        return right == null ? first : earlier(first, right.first);
    }

    static Node earlier(Node a, Node b) {
        return Node.BY_NAME.compare(a, b) <= 0 ? a : b;
    }

    @SuppressWarnings("ReferenceEquality") // A snapshot holds one instance of each node.
    static boolean isSame(Node a, Node b) {
        return a == b;
    }

    private static int compare(Node a, Node b) {
        int byEnd = Long.compare(a.lastEndSeconds(), b.lastEndSeconds());
        return byEnd != 0 ? byEnd : Node.BY_NAME.compare(a, b);
    }

    private Node lowest() {
        return left == null ? node : left.lowest();
    }

    private static int size(@Nullable NodeTree tree) {
        return tree == null ? 0 : tree.size;
    }

    private static int weight(@Nullable NodeTree tree) {
        return size(tree) + 1;
    }

    /** The node at the root. */
    public Node node() {
        return node;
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

    /** The first by name. */
    public Node first() {
        return first;
    }

    public long earliestEnd() {
        return earliestEnd;
    }

    public long latestEnd() {
        return latestEnd;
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
