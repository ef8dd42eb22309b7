package dev.berth.cluster.index;

import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What the nodes of a subtree have left, side by side: counting them here is many times faster than visiting each. */
public final class Leftovers {
    /** A node that lacks both counts as short of cores. */
    public record Shortage(int ofCores, int ofMemory) {}

    private final int[] cores;
    private final long[] memoryMib;
    private final long[] labelBits;

    Leftovers(NodeTree tree) {
        cores = new int[tree.size()];
        memoryMib = new long[tree.size()];
        labelBits = new long[tree.size()];
        copy(tree, 0);
    }

    private int copy(@Nullable NodeTree tree, int at) {
        if (tree == null) {
            return at;
        }
        cores[at] = tree.freeCoresAtRoot();
        memoryMib[at] = tree.freeMemoryMibAtRoot();
        labelBits[at] = tree.labelsAtRoot();
        return copy(tree.right(), copy(tree.left(), at + 1));
    }

    /** How many of the nodes whose label bits pass have less than this. */
    public Shortage shortOf(int wantedCores, long wantedMemoryMib, LongPredicate labels) {
        int ofCores = 0;
        int ofMemory = 0;
        for (int at = 0; at < cores.length; at++) {
            // Sign bits in place of branches, which the processor could not foresee.
            int matches = labels.test(labelBits[at]) ? 1 : 0;
            int lacksCores = (cores[at] - wantedCores) >>> (Integer.SIZE - 1);
            int lacksMemory = (int) ((memoryMib[at] - wantedMemoryMib) >>> (Long.SIZE - 1));
            ofCores += matches & lacksCores;
            ofMemory += matches & lacksMemory & ~lacksCores;
        }
        return new Shortage(ofCores, ofMemory);
    }
}
