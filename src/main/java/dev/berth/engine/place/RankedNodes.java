package dev.berth.engine.place;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Node;
import dev.berth.cluster.Shape;
import dev.berth.cluster.index.Cell;
import dev.berth.cluster.index.NodeClass;
import dev.berth.cluster.index.NodeTree;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The fitting nodes in the policy's order, found by best-first search of the class index. Classes and subtrees wait in
 * one queue under a bound on their nodes' ranks, and are opened only when that bound comes first, so the work depends
 * on the number of classes and on the nodes taken, not on the size of the fleet.
 */
final class RankedNodes implements Iterator<Node> {
    /** A class, a subtree or, with neither, the rank's own node. */
    private record Lead(
            Rank rank,
            @Nullable NodeClass nodeClass,
            Ranking.@Nullable ClassCost costs,
            @Nullable NodeTree tree) implements Comparable<Lead> {
        @Override
        public int compareTo(Lead other) {
            return rank.compareTo(other.rank);
        }
    }

    private final FittingNodes candidates;
    private final Ranking ranking;
    private final Iterator<NodeClass> classes;
    private final PriorityQueue<Lead> leads = new PriorityQueue<>(64);
    private @Nullable NodeClass heavier;
    private @Nullable Node found;
    private @Nullable Node previous;

    RankedNodes(FittingNodes candidates, Ranking ranking) {
        this.candidates = candidates;
        this.ranking = ranking;
        List<Node> shortList = candidates.scope().shortList();
        classes = shortList == null
                ? candidates.scope().cluster().classes().iterator()
                : List.<NodeClass>of().iterator();
        heavier = classes.hasNext() ? classes.next() : null;
        for (Node node : shortList == null ? List.<Node>of() : shortList) {
            if (candidates.fits(node)) {
                leads.add(new Lead(ranking.of(node), null, null, null));
            }
        }
    }

    @Override
    public boolean hasNext() {
        while (found == null && (!leads.isEmpty() || heavier != null)) {
            Lead lead = leads.peek();
            if (lead == null) {
                addNextWeight();
            } else if (lead.nodeClass == null && meetsItsBound(lead)) {
                // The subtree stays in the queue, to be opened only if more nodes are wanted.
                found = lead.rank.first();
                previous = found;
            } else {
                open(leads.remove());
            }
        }
        return found != null;
    }

    @Override
    public Node next() {
        Node next = hasNext() ? found : null;
        if (next == null) {
            throw new NoSuchElementException();
        }
        found = null;
        return next;
    }

    private boolean meetsItsBound(Lead lead) {
        Node first = lead.rank.first();
        // Ranks are distinct and come in order, so only the node before can turn up again.
        return !first.equals(previous)
                && (lead.tree == null
                        || (ranking.of(first, lead.rank.cost()).equals(lead.rank) && candidates.fits(first)));
    }

    private void addNextWeight() {
        for (long weight = heavier == null ? 0 : heavier.first().weight();
                heavier != null && heavier.first().weight() == weight;
                heavier = classes.hasNext() ? classes.next() : null) {
            if (candidates.classMayFit(heavier.first())) {
                add(heavier);
            }
        }
    }

    private void add(NodeClass nodeClass) {
        Node first = nodeClass.first();
        Ranking.ClassCost costs = ranking.costs(first);
        Shape shape = first.shape();
        ShapeDemand demand = candidates.demand().on(shape);
        boolean idle = candidates.assumesIdle();
        int coreEighths =
                idle ? 0 : Cell.eighths(demand.cores(), shape.processors().cores());
        int memoryEighths = idle ? 0 : Cell.eighths(demand.memoryMib(), shape.memoryMib());
        long least = Long.MAX_VALUE;
        for (int place = 0; place < nodeClass.cellCount(); place++) {
            int cell = nodeClass.cell(place);
            if (Cell.coreEighths(cell) >= coreEighths && Cell.memoryEighths(cell) >= memoryEighths) {
                least = Math.min(least, costs.of(cell));
            }
        }
        if (least < Long.MAX_VALUE) {
            long latest = first.status() == Node.Status.IDLE ? Node.IDLE_END : Allocation.NO_END;
            leads.add(new Lead(ranking.bound(first, least, Node.IDLE_END, latest), nodeClass, costs, null));
        }
    }

    private void open(Lead lead) {
        if (lead.nodeClass != null && lead.costs != null) {
            for (int place = 0; place < lead.nodeClass.cellCount(); place++) {
                add(lead.nodeClass.tree(place), lead.costs.of(lead.nodeClass.cell(place)));
            }
        } else if (lead.tree != null) {
            long cost = lead.rank.cost();
            if (candidates.fits(lead.tree.node())) {
                leads.add(new Lead(ranking.of(lead.tree.node(), cost), null, null, null));
            }
            add(lead.tree.left(), cost);
            add(lead.tree.right(), cost);
        }
    }

    private void add(@Nullable NodeTree tree, long cost) {
        if (tree != null && candidates.mayFit(tree)) {
            leads.add(new Lead(
                    ranking.bound(tree.first(), cost, tree.earliestEnd(), tree.latestEnd()), null, null, tree));
        }
    }
}
