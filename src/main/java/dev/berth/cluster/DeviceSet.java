package dev.berth.cluster;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Some devices of one group, as bits in chunk-position order: position p is bit p % 64 of word p / 64. A chunk is
 * therefore a run of neighbouring bits, whatever the indexes of its devices.
 */
public final class DeviceSet {
    public static final DeviceSet EMPTY = new DeviceSet(new long[0]);

    private final long[] words;

    private DeviceSet(long[] words) {
        this.words = words;
    }

    /** Those of the positions 0 to {@code count} - 1 that pass the test. */
    public static DeviceSet where(int count, IntPredicate test) {
        BitSet bits = new BitSet(count);
        for (int position = 0; position < count; position++) {
            bits.set(position, test.test(position));
        }
        return of(bits);
    }

    public static DeviceSet range(int start, int length) {
        BitSet bits = new BitSet(start + length);
        bits.set(start, start + length);
        return of(bits);
    }

    public static DeviceSet of(BitSet positions) {
        return positions.isEmpty() ? EMPTY : new DeviceSet(positions.toLongArray());
    }

    public boolean contains(int position) {
        return (word(position >>> 6) >>> position & 1) != 0;
    }

    /** Up to 64 positions from {@code start} on, as the low bits of one word. */
    public long window(int start, int length) {
        int offset = start & 63;
        long bits = word(start >>> 6) >>> offset;
        if (offset + length > Long.SIZE) {
            bits |= word((start >>> 6) + 1) << -offset;
        }
        return bits & (-1L >>> -length);
    }

    /** How many members lie in the {@code length} positions from {@code start} on. */
    public int count(int start, int length) {
        int count = 0;
        for (int done = 0; done < length; done += Long.SIZE) {
            count += Long.bitCount(window(start + done, Math.min(Long.SIZE, length - done)));
        }
        return count;
    }

    public boolean containsAll(int start, int length) {
        for (int done = 0; done < length; done += Long.SIZE) {
            int part = Math.min(Long.SIZE, length - done);
            if (window(start + done, part) != -1L >>> -part) {
                return false;
            }
        }
        return true;
    }

    public int size() {
        int size = 0;
        for (long word : words) {
            size += Long.bitCount(word);
        }
        return size;
    }

    /** The lowest member that is at least {@code from}, or -1. */
    public int next(int from) {
        for (int i = from >>> 6; i < words.length; i++) {
            long rest = i == from >>> 6 ? words[i] & (-1L << from) : words[i];
            if (rest != 0) {
                return i * Long.SIZE + Long.numberOfTrailingZeros(rest);
            }
        }
        return -1;
    }

    public DeviceSet plus(DeviceSet other) {
        long[] union = new long[Math.max(words.length, other.words.length)];
        Arrays.setAll(union, i -> word(i) | other.word(i));
        return new DeviceSet(union);
    }

    public DeviceSet minus(DeviceSet other) {
        if (other.words.length == 0) {
            return this;
        }
        long[] rest = new long[words.length];
        for (int i = 0; i < rest.length; i++) {
            rest[i] = words[i] & ~other.word(i);
        }
        return new DeviceSet(rest);
    }

    private long word(int i) {
        return i < words.length ? words[i] : 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceSet set && BitSet.valueOf(words).equals(BitSet.valueOf(set.words));
    }

    @Override
    public int hashCode() {
        return BitSet.valueOf(words).hashCode();
    }

    @Override
    public String toString() {
        return BitSet.valueOf(words).toString();
    }
}
