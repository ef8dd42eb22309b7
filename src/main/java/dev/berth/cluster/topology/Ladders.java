package dev.berth.cluster.topology;

import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Most leaves have nodes of one weight. For such a leaf a <b>ladder</b> has the {@link Stock} of every size ready. */
final class Ladders {
    static final int NONE = -1;

    private final int[] byLeaf;
    private final Stock[][] rungs;

    /** Each leaf names its ladder, or {@link #NONE}. */
    Ladders(int[] byLeaf, Stock[][] rungs) {
        this.byLeaf = byLeaf;
        this.rungs = rungs;
    }

    static Ladders none(int leafCount) {
        int[] byLeaf = new int[leafCount];
        Arrays.fill(byLeaf, NONE);
        return new Ladders(byLeaf, new Stock[0][]);
    }

    /** Absent for a leaf with no ladder. */
    @Nullable
    Stock stock(int leaf, int size) {
        int ladder = byLeaf[leaf];
        return ladder == NONE ? null : rungs[ladder][size];
    }

    Ladders without(Set<Integer> leaves) {
        int[] fewer = byLeaf.clone();
        leaves.forEach(leaf -> fewer[leaf] = NONE);
        return new Ladders(fewer, rungs);
    }

    /** As {@link Tally#grouped}. */
    Ladders grouped(int size, UnaryOperator<Stock> groupsOf) {
        Stock[][] grouped = new Stock[rungs.length][];
        for (int ladder = 0; ladder < rungs.length; ladder++) {
            Stock[] nodes = rungs[ladder];
            grouped[ladder] = new Stock[(nodes.length - 1) / size + 1];
            Arrays.setAll(grouped[ladder], groups -> groupsOf.apply(nodes[groups * size]));
        }
        return new Ladders(byLeaf, grouped);
    }
}
