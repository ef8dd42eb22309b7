package dev.berth.cluster.topology;

import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * For each leaf of a wiring, the {@link Stock} of nodes that match some query. Sizes are at hand, so a search can rule
 * out most domains without asking for a stock. It holds no node, and serves one decision, on one thread.
 */
public final class Tally {
    /** The nodes in all earlier leaves, for each leaf and for the one past the last. */
    private final int[] before;

    private final long floor;

    private final Ladders ladders;

    /** Counts a leaf that has no rung, when its stock is first asked for. */
    private final IntFunction<Stock> counter;

    private @Nullable Stock @Nullable [] counted;

    Tally(int[] before, long floor, Ladders ladders, IntFunction<Stock> counter) {
        this.before = before;
        this.floor = floor;
        this.ladders = ladders;
        this.counter = counter;
    }

    public static Tally empty(int leafCount) {
        return new Tally(new int[leafCount + 1], Long.MAX_VALUE, Ladders.none(leafCount), leaf -> Stock.EMPTY);
    }

    public static Tally of(int leafCount, IntFunction<Stock> stockOf) {
        int[] before = new int[leafCount + 1];
        Stock[] stocks = new Stock[leafCount];
        long floor = Long.MAX_VALUE;
        for (int leaf = 0; leaf < leafCount; leaf++) {
            stocks[leaf] = stockOf.apply(leaf);
            before[leaf + 1] = before[leaf] + stocks[leaf].size();
            floor = Math.min(floor, stocks[leaf].weight());
        }
        return new Tally(before, floor, Ladders.none(leafCount), leaf -> stocks[leaf]);
    }

    public Stock stock(int leaf) {
        Stock stock = ladders.stock(leaf, size(leaf));
        if (stock != null) {
            return stock;
        }
        @Nullable Stock[] known = counted();
        stock = known[leaf];
        if (stock == null) {
            stock = counter.apply(leaf);
            known[leaf] = stock;
            ladders.put(leaf, stock);
        }
        return stock;
    }

    private @Nullable Stock[] counted() {
        if (counted == null) {
            counted = new Stock[leafCount()];
        }
        return counted;
    }

    private int leafCount() {
        return before.length - 1;
    }

    public int size(int leaf) {
        return before[leaf + 1] - before[leaf];
    }

    /** The nodes in all of these leaves, which are ascending. */
    public int size(int[] leaves) {
        assert isAscending(leaves);
        int count = leaves.length;
        if (count > 0 && leaves[count - 1] - leaves[0] == count - 1) {
            return before[leaves[0] + count] - before[leaves[0]];
        }
        int size = 0;
        for (int leaf : leaves) {
            size += size(leaf);
        }
        return size;
    }

    private static boolean isAscending(int[] leaves) {
        return IntStream.range(1, leaves.length).allMatch(at -> leaves[at - 1] < leaves[at]);
    }

    /** The most nodes that one of these leaves has. */
    public int largest(int[] leaves) {
        int largest = 0;
        for (int leaf : leaves) {
            largest = Math.max(largest, size(leaf));
        }
        return largest;
    }

    /** No node is lighter. Unless it was corrected or grouped, one weighs just that, or it is above every real weight. */
    public long floor() {
        return floor;
    }

    /** Of the leaves that have a node of the lowest weight, the first with the fewest nodes. */
    public int tightestLeaf() {
        int best = 0;
        long lightest = Long.MAX_VALUE;
        int fewest = Integer.MAX_VALUE;
        for (int leaf = 0; leaf < leafCount() && (lightest > floor || fewest > 1); leaf++) {
            int size = size(leaf);
            if (size > 0 && (lightest > floor || size < fewest)) {
                long weight = stock(leaf).weight();
                if (weight < lightest || (weight == lightest && size < fewest)) {
                    best = leaf;
                    lightest = weight;
                    fewest = size;
                }
            }
        }
        return best;
    }

    /** The tally of each leaf's whole groups of so many nodes, which the function makes from its stock. */
    public Tally grouped(int size, UnaryOperator<Stock> groupsOf) {
        int[] groupsBefore = new int[before.length];
        for (int leaf = 0, groups = 0; leaf < leafCount(); leaf++) {
            groups += size(leaf) / size;
            groupsBefore[leaf + 1] = groups;
        }
        // A group weighs what its nodes do together, unless a mark below zero puts it first.
        long lightest = floor < 0 || floor == Long.MAX_VALUE ? floor : floor * size;
        return new Tally(groupsBefore, lightest, ladders.forGroupsOf(size), leaf -> groupsOf.apply(stock(leaf)));
    }

    /** The tally with other stocks for some leaves. */
    public Tally with(Map<Integer, Stock> stocks) {
        int[] sums = new int[before.length];
        @Nullable Stock[] known = counted().clone();
        long lowest = floor;
        for (Map.Entry<Integer, Stock> entry : stocks.entrySet()) {
            int leaf = entry.getKey();
            sums[leaf + 1] = entry.getValue().size() - size(leaf);
            known[leaf] = entry.getValue();
            lowest = Math.min(lowest, entry.getValue().weight());
        }
        for (int leaf = 0; leaf < leafCount(); leaf++) {
            sums[leaf + 1] += sums[leaf] + size(leaf);
        }
        Tally next = new Tally(sums, lowest, ladders.without(stocks.keySet()), counter);
        next.counted = known;
        return next;
    }
}
