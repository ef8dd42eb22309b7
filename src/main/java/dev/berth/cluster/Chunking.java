package dev.berth.cluster;

import java.util.BitSet;
import java.util.List;

/**
 * How a group of devices divides into chunks.
 *
 * @param sizes ascending, each dividing the next; empty for a group that is no chunk domain
 * @param order the group's devices by chunk position; empty for index order
 */
public record Chunking(List<Integer> sizes, List<Integer> order) {
    public static final Chunking NONE = new Chunking(List.of(), List.of());

    public Chunking {
        sizes = List.copyOf(sizes);
        order = List.copyOf(order);
        Require.that(order.isEmpty() || !sizes.isEmpty(), "chunkOrder needs chunkSizes.");
        for (int i = 0; i < sizes.size(); i++) {
            int size = sizes.get(i);
            Require.inRange("A size in chunkSizes", size, 1, Limits.DEVICES_PER_GROUP);
            if (i > 0 && (size <= sizes.get(i - 1) || size % sizes.get(i - 1) != 0)) {
                throw new InvalidInput("chunkSizes must be ascending, each dividing the next, but " + size + " follows "
                        + sizes.get(i - 1) + ".");
            }
        }
        BitSet seen = new BitSet();
        for (int device : order) {
            if (device < 0 || device >= order.size() || seen.get(device)) {
                throw new InvalidInput("chunkOrder must be a permutation of the group, naming each of 0 to "
                        + (order.size() - 1) + " once, but " + device + " is out of range or repeated.");
            }
            seen.set(device);
        }
    }

    public static Chunking of(Integer... sizes) {
        return new Chunking(List.of(sizes), List.of());
    }

    public boolean isDomain() {
        return !sizes.isEmpty();
    }

    public boolean suits(long devices) {
        return !isDomain() || (devices % largest() == 0 && (order.isEmpty() || order.size() == devices));
    }

    /** Throws unless a group of this many devices can be divided in this way. */
    void requireSuits(long devices) {
        if (!suits(devices)) {
            throw new InvalidInput(
                    devices % largest() != 0
                            ? "The count of " + devices + " devices must be a multiple of the largest of chunkSizes, "
                                    + largest() + "."
                            : "chunkOrder must be a permutation of the group's " + devices + " devices, but lists "
                                    + order.size() + ".");
        }
    }

    private int largest() {
        return sizes.get(sizes.size() - 1);
    }
}
