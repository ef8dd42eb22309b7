package dev.berth.engine.place;

import dev.berth.cluster.Node;
import dev.berth.cluster.index.NodeClass;
import dev.berth.cluster.index.NodeTree;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The nodes that got one verdict: how many they are, and the places where the first few by name can be found. */
final class Verdicts {
    /** A class, a subtree or, with neither, just {@code first}. It may hold nodes of other verdicts too. */
    private record Place(
            Node first,
            @Nullable NodeClass nodeClass,
            @Nullable NodeTree tree) implements Comparable<Place> {
        @Override
        public int compareTo(Place other) {
            return Node.BY_NAME.compare(first, other.first);
        }
    }

    private final List<Place> places = new ArrayList<>();
    private int count;

    int count() {
        return count;
    }

    void adjust(int change) {
        count += change;
    }

    void add(Node node) {
        add(new Place(node, null, null), 1);
    }

    void add(NodeTree tree) {
        add(new Place(tree.first(), null, tree), tree.size());
    }

    void add(NodeClass nodeClass, int members) {
        add(new Place(nodeClass.first(), nodeClass, null), members);
    }

    private void add(Place place, int members) {
        if (members > 0) {
            places.add(place);
            count += members;
        }
    }

    /** The first nodes by name that have the verdict, looking only in subtrees that may hold one. */
    List<Node> first(int limit, Predicate<NodeTree> mayHold, Predicate<Node> hasVerdict) {
        PriorityQueue<Place> queue = new PriorityQueue<>(places);
        List<Node> found = new ArrayList<>();
        Node previous = null;
        while (found.size() < Math.min(limit, count) && !queue.isEmpty()) {
            Place place = queue.remove();
            if (!place.first.equals(previous) && hasVerdict.test(place.first)) {
                found.add(place.first);
            }
            previous = place.first;
            if (place.nodeClass != null) {
                for (int cell = 0; cell < place.nodeClass.cellCount(); cell++) {
                    enqueue(queue, place.nodeClass.tree(cell), mayHold);
                }
            } else if (place.tree != null) {
                queue.add(new Place(place.tree.node(), null, null));
                enqueue(queue, place.tree.left(), mayHold);
                enqueue(queue, place.tree.right(), mayHold);
            }
        }
        return found;
    }

    private static void enqueue(PriorityQueue<Place> queue, @Nullable NodeTree tree, Predicate<NodeTree> mayHold) {
        if (tree != null && mayHold.test(tree)) {
            queue.add(new Place(tree.first(), null, tree));
        }
    }
}
