package dev.berth.cluster.index;

import dev.berth.cluster.Availability;
import dev.berth.cluster.Shape;

/**
 * A node's free cores and free memory, each rounded down to eighths of the node, in one number. Packing judges by
 * these, so that a fleet of any size has few kinds of node to compare.
 */
public final class Cell {
    public static final int PARTS = 8;

    private Cell() {}

    public static int of(Availability available) {
        Shape shape = available.shape();
        return eighths(available.freeCoreCount(), shape.processors().cores()) << 4
                | eighths(available.freeMemoryMib(), shape.memoryMib());
    }

    public static int coreEighths(int cell) {
        return cell >>> 4;
    }

    public static int memoryEighths(int cell) {
        return cell & 15;
    }

    /** The eighths that an amount rounds down to; 0 where there is no total. */
    public static int eighths(long amount, long total) {
        return total == 0 ? 0 : (int) (PARTS * Math.min(amount, total) / total);
    }
}
