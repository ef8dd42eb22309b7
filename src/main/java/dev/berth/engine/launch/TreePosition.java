package dev.berth.engine.launch;

/**
 * A node's place in the fan-out tree: the shallowest complete tree under the launcher that holds all nodes, numbered
 * depth first and cut off after the last node.
 *
 * @param parentIndex {@link #LAUNCHER} for a node that the launcher contacts itself
 * @param descendants all nodes below it, not only its children
 */
public record TreePosition(int parentIndex, int descendants, int depth, int maxDepth) {
    public static final int LAUNCHER = -1;

    static TreePosition of(int nodeIndex, int nodes, int fanout) {
        int maxDepth = 1;
        long subtreeSize = 1;
        while (subtreeSize * fanout < nodes) {
            subtreeSize = subtreeSize * fanout + 1;
            maxDepth++;
        }
        int parent = LAUNCHER;
        for (int depth = 1; ; depth++) {
            int firstChild = parent + 1;
            int child = (int) (nodeIndex - (nodeIndex - firstChild) % subtreeSize);
            if (child == nodeIndex) {
                return new TreePosition(parent, (int) Math.min(subtreeSize, nodes - nodeIndex) - 1, depth, maxDepth);
            }
            parent = child;
            subtreeSize = (subtreeSize - 1) / fanout;
        }
    }
}
