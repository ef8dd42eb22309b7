package dev.berth.cluster.topology;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * The amounts in a page's slots, stored crosswise, so that one word operation compares a bit of 64 of them. A
 * <b>plane</b> has one bit for each slot. Plane 0 marks the slots that have no bound, and plane 1 + b holds bit b of the
 * other slots' amounts.
 */
final class BitPlanes {
    static final long UNBOUNDED = -1;

    private final int depth;
    private final long[] words;

    private BitPlanes(int depth, long[] words) {
        this.depth = depth;
        this.words = words;
    }

    static BitPlanes of(IntToLongFunction amountIn) {
        int depth = 1;
        for (int slot = 0; slot < Page.SLOTS; slot++) {
            depth = Math.max(depth, depthFor(amountIn.applyAsLong(slot)));
        }
        BitPlanes planes = new BitPlanes(depth, new long[Page.SHELVES * depth]);
        for (int slot = 0; slot < Page.SLOTS; slot++) {
            planes.put(slot, amountIn.applyAsLong(slot));
        }
        return planes;
    }

    /** With another amount in one slot. */
    BitPlanes with(int slot, long amount) {
        if (amount == get(slot)) {
            return this;
        }
        if (depthFor(amount) > depth) {
            return of(other -> other == slot ? amount : get(other));
        }
        BitPlanes next = new BitPlanes(depth, words.clone());
        next.put(slot, amount);
        return next;
    }

    /** Clears the slots that have less, in the words that start at {@code first}. */
    void keepAtLeast(long amount, long[] slots, int first) {
        long[] enough = new long[Page.SHELVES];
        if (depthFor(amount) <= depth) {
            Arrays.fill(enough, Shelf.ALL);
            // Going up, the bits so far suffice if this one is higher, or equal and the lower ones sufficed.
            for (int plane = Long.numberOfTrailingZeros(amount) + 1; plane < depth; plane++) {
                if ((amount >>> (plane - 1) & 1) == 1) {
                    for (int word = 0; word < Page.SHELVES; word++) {
                        enough[word] &= words[plane * Page.SHELVES + word];
                    }
                } else {
                    for (int word = 0; word < Page.SHELVES; word++) {
                        enough[word] |= words[plane * Page.SHELVES + word];
                    }
                }
            }
        }
        for (int word = 0; word < Page.SHELVES; word++) {
            slots[first + word] &= enough[word] | words[word];
        }
    }

    private long get(int slot) {
        long marks = 0;
        for (int plane = 0; plane < depth; plane++) {
            marks |= (words[wordOf(plane, slot)] >>> slot & 1) << plane;
        }
        return marks == 1 ? UNBOUNDED : marks >>> 1;
    }

    private void put(int slot, long amount) {
        long marks = marksOf(amount);
        for (int plane = 0; plane < depth; plane++) {
            int at = wordOf(plane, slot);
            words[at] = (words[at] & ~(1L << slot)) | ((marks >>> plane & 1) << slot);
        }
    }

    private static int wordOf(int plane, int slot) {
        return plane * Page.SHELVES + slot / Long.SIZE;
    }

    /** Bit p is the slot's bit in plane p. */
    private static long marksOf(long amount) {
        return amount == UNBOUNDED ? 1 : amount << 1;
    }

    private static int depthFor(long amount) {
        return Long.SIZE - Long.numberOfLeadingZeros(marksOf(amount));
    }
}
