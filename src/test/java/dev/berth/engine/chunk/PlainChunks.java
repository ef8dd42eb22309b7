package dev.berth.engine.chunk;

/** The chunk rules read off device by device: slow, and obviously right. Positions index {@code usable}. */
public final class PlainChunks {
    private PlainChunks() {}

    public static int largestFree(boolean[] usable, int[] sizes) {
        int largest = 0;
        for (int level = 0; level < sizes.length; level++) {
            largest = pick(usable, sizes, level, 0) >= 0 ? sizes[level] : largest;
        }
        return largest;
    }

    /** The first free chunk with the fewest usable devices in this many of its ancestors, nearest first; or -1. */
    public static int pick(boolean[] usable, int[] sizes, int level, int ancestors) {
        int size = sizes[level];
        int best = -1;
        int bestScore = 0;
        for (int start = 0; start < usable.length; start += size) {
            if (usableAround(usable, start, size) < size) {
                continue;
            }
            int score = usableAround(usable, start, sizes[Math.min(level + Math.min(1, ancestors), sizes.length - 1)]);
            int difference = score - bestScore;
            for (int up = level + 2;
                    best >= 0 && difference == 0 && up <= level + ancestors && up < sizes.length;
                    up++) {
                difference = usableAround(usable, start, sizes[up]) - usableAround(usable, best, sizes[up]);
            }
            if (best < 0 || difference < 0) {
                best = start;
                bestScore = score;
            }
        }
        return best;
    }

    private static int usableAround(boolean[] usable, int position, int size) {
        int first = position - position % size;
        int count = 0;
        for (int at = first; at < first + size; at++) {
            count += usable[at] ? 1 : 0;
        }
        return count;
    }
}
