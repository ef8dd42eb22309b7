package dev.berth.engine.place;

import dev.berth.cluster.Node;
import dev.berth.cluster.Shape;
import dev.berth.cluster.index.Cell;
import dev.berth.cluster.index.NodeClass;
import dev.berth.cluster.index.TreeWalk;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The fitting nodes in the policy's order, found by best-first search of the class index. A class waits in the queue
 * under a bound on its nodes' ranks. When that comes first, its cheapest cells each send in their best node, and the
 * class returns under its next cost. So the work depends on the classes and the nodes taken, not on the fleet's size.
 */
final class RankedNodes implements Iterator<Node> {
    private static final long NO_COST = Long.MAX_VALUE;

    /** A class with the cost of each cell, or else the rank's own node and the walk, if any, that found it. */
    private record Lead(
            Rank rank, @Nullable Priced priced, @Nullable TreeWalk walk) implements Comparable<Lead> {
        @Override
        public int compareTo(Lead other) {
            return rank.compareTo(other.rank);
        }
    }

    private static final class Priced {
        final NodeClass nodeClass;
        final AmountSieve sieve;
        final long[] costs;

        Priced(NodeClass nodeClass, AmountSieve sieve, int parts) {
            this.nodeClass = nodeClass;
            this.sieve = sieve;
            costs = new long[parts];
        }
    }

    private final FittingNodes candidates;
    private final Ranking ranking;
    private final Iterator<NodeClass> classes;
    private final PriorityQueue<Lead> leads = new PriorityQueue<>(32);
    private @Nullable NodeClass heavier;
    private @Nullable Lead taken;
    private @Nullable Node found;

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
                leads.add(new Lead(ranking.of(node), null, null));
            }
        }
    }

    @Override
    public boolean hasNext() {
        while (found == null) {
            if (taken != null && taken.walk != null) {
                advance(taken.walk, taken.rank.cost());
            }
            taken = leads.poll();
            if (taken == null) {
                if (heavier == null) {
                    return false;
                }
                addNextWeight();
            } else if (taken.priced != null) {
                open(taken.priced, taken.rank.cost());
            } else if (taken.walk == null || candidates.fits(taken.rank.first())) {
                found = taken.rank.first();
            }
        }
        return true;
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

    private void addNextWeight() {
        for (long weight = heavier == null ? 0 : heavier.first().weight();
                heavier != null && heavier.first().weight() == weight;
                heavier = classes.hasNext() ? classes.next() : null) {
            if (candidates.classMayFit(heavier.first())) {
                AmountSieve sieve = candidates.sieve(heavier.shape());
                if (sieve.mayHold(heavier.byName())) {
                    enqueue(price(heavier, sieve));
                }
            }
        }
    }

    private Priced price(NodeClass nodeClass, AmountSieve sieve) {
        Priced priced = new Priced(nodeClass, sieve, ranking.goesByEnds() ? nodeClass.cellCount() : 1);
        Ranking.ClassCost costs = ranking.costs(nodeClass.first());
        Shape shape = nodeClass.shape();
        int coreEighths = Cell.eighths(sieve.cores(), shape.processors().cores());
        int memoryEighths = Cell.eighths(sieve.memoryMib(), shape.memoryMib());
        for (int place = 0; place < priced.costs.length; place++) {
            int cell = nodeClass.cell(place);
            boolean tooSmall = Cell.coreEighths(cell) < coreEighths || Cell.memoryEighths(cell) < memoryEighths;
            priced.costs[place] = ranking.goesByEnds() && tooSmall ? NO_COST : costs.of(cell);
        }
        return priced;
    }

    private void enqueue(Priced priced) {
        long least = NO_COST;
        for (long cost : priced.costs) {
            least = Math.min(least, cost);
        }
        if (least != NO_COST) {
            leads.add(new Lead(ranking.bound(priced.nodeClass.first(), least), priced, null));
        }
    }

    private void open(Priced priced, long cost) {
        for (int place = 0; place < priced.costs.length; place++) {
            if (priced.costs[place] == cost) {
                priced.costs[place] = NO_COST;
                advance(
                        ranking.goesByEnds()
                                ? new TreeWalk(priced.nodeClass.tree(place), ranking.endSeconds(), priced.sieve)
                                : TreeWalk.upward(priced.nodeClass.byName(), priced.sieve),
                        cost);
            }
        }
        enqueue(priced);
    }

    private void advance(TreeWalk walk, long cost) {
        Node node = walk.next();
        if (node != null) {
            leads.add(new Lead(ranking.of(node, cost), null, walk));
        }
    }
}
