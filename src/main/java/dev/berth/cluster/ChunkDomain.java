package dev.berth.cluster;

import java.util.Arrays;

/**
 * Finds free chunks by word operations. A <em>level</em> is a place in the list of chunk sizes.
 *
 * <p>Chunks of up to 64 devices are examined a <em>window</em> at a time: as many whole chunks as fit in one word. A
 * window starts at a chunk's boundary, so one mask of aligned starts serves every window, whatever the size.
 */
public final class ChunkDomain {
    public static final int NO_CHUNK = -1;

    private final int devices;
    private final int[] sizes;
    private final int[] windowLengths;
    private final long[] alignedStarts;

    public ChunkDomain(int devices, Chunking chunking) {
        Require.that(devices > 0 && chunking.isDomain(), "A chunk domain needs devices and chunkSizes.");
        chunking.requireSuits(devices);
        this.devices = devices;
        sizes = chunking.sizes().stream().mapToInt(size -> size).toArray();
        windowLengths =
                Arrays.stream(sizes).map(size -> Long.SIZE / size * size).toArray();
        alignedStarts = new long[sizes.length];
        for (int level = 0; level < sizes.length; level++) {
            for (int start = 0; start < windowLengths[level]; start += sizes[level]) {
                alignedStarts[level] |= 1L << start;
            }
        }
    }

    public int devices() {
        return devices;
    }

    public int levels() {
        return sizes.length;
    }

    public int size(int level) {
        return sizes[level];
    }

    /** The level of this size, or -1 if it is not configured. */
    public int levelOf(long size) {
        for (int level = 0; level < sizes.length; level++) {
            if (sizes[level] == size) {
                return level;
            }
        }
        return -1;
    }

    /** The positions in a window of this level; 0 if its chunks are wider than a word. */
    public int windowLength(int level) {
        return windowLengths[level];
    }

    /** Where in a window the wholly free chunks of this level start. */
    public long freeChunkStarts(long free, int level) {
        int last = sizes[level] - 1;
        long ends = alignedStarts[level] << last;
        // Adding 1 at a chunk's start carries into its end, cleared beforehand, only if all between are free.
        return (((free & ~ends) + alignedStarts[level]) & free & ends) >>> last;
    }

    /** Where in a window the chunk of this level around a position starts; quicker than a division. */
    public int chunkStartInWindow(int level, int position) {
        return Long.SIZE - 1 - Long.numberOfLeadingZeros(alignedStarts[level] & (-1L >>> ~position));
    }

    /** The start of the first wholly usable chunk of this level at or after {@code from}, a chunk's boundary. */
    public int nextFreeChunk(DeviceSet usable, int level, int from) {
        int size = sizes[level];
        int length = windowLengths[level];
        if (length == 0) {
            for (int start = from; start < devices; start += size) {
                if (usable.containsAll(start, size)) {
                    return start;
                }
            }
            return NO_CHUNK;
        }
        for (int start = from; start < devices; start += length) {
            long starts = freeChunkStarts(usable.window(start, length), level);
            if (starts != 0) {
                return start + Long.numberOfTrailingZeros(starts);
            }
        }
        return NO_CHUNK;
    }

    /** The largest configured size that has a wholly usable chunk, or 0. */
    public int largestFreeChunk(DeviceSet usable) {
        int level = 0;
        // A free chunk contains free chunks of every smaller size, so the first level without one ends the search.
        while (level < sizes.length && nextFreeChunk(usable, level, 0) != NO_CHUNK) {
            level++;
        }
        return level == 0 ? 0 : sizes[level - 1];
    }

    /** How many chunks of this level are wholly usable. */
    public int freeChunks(DeviceSet usable, int level) {
        int count = 0;
        for (int start = nextFreeChunk(usable, level, 0); start != NO_CHUNK; count++) {
            start = nextFreeChunk(usable, level, start + sizes[level]);
        }
        return count;
    }
}
