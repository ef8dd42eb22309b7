package dev.berth.cluster.topology;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some nodes counted by weight: a run of the lightest ones, then the stock of all that are heavier. */
public final class Stock {
    public static final Stock EMPTY = new Stock();

    /**
     * Stocks made lately, by their hash. Thousands of leaves have but a few different stocks, and sharing them keeps a
     * tally small and a scan of it in the processor's cache. A race only costs a duplicate.
     */
    private static final @Nullable Stock[] RECENT = new Stock[1 << 12];

    private final long weight;
    private final int count;
    private final int size;
    private final Stock heavier;

    private Stock() {
        weight = Long.MAX_VALUE;
        count = 0;
        size = 0;
        heavier = this;
    }

    private Stock(long weight, int count, Stock heavier) {
        this.weight = weight;
        this.count = count;
        this.size = count + heavier.size;
        this.heavier = heavier;
    }

    /** Counts the first {@code length} weights, and sorts them in passing. */
    public static Stock of(long[] weights, int length) {
        Arrays.sort(weights, 0, length);
        Stock stock = EMPTY;
        for (int end = length, start = length; end > 0; end = start) {
            while (start > 0 && weights[start - 1] == weights[end - 1]) {
                start--;
            }
            stock = shared(weights[start], end - start, stock);
        }
        return stock;
    }

    /** The stocks of none, one and so on up to this many nodes of one weight. */
    static Stock[] ladder(long weight, int most) {
        Stock[] ladder = new Stock[most + 1];
        Arrays.setAll(ladder, count -> count == 0 ? EMPTY : shared(weight, count, EMPTY));
        return ladder;
    }

    @SuppressWarnings("ReferenceEquality") // The tail is shared too, or else a duplicate does no harm.
    private static Stock shared(long weight, int count, Stock heavier) {
        int at = slot(weight, count, heavier);
        Stock known = RECENT[at];
        if (known == null || known.weight != weight || known.count != count || known.heavier != heavier) {
            known = new Stock(weight, count, heavier);
            RECENT[at] = known;
        }
        return known;
    }

    private static int slot(long weight, int count, Stock heavier) {
        long mixed = ((weight * 1_031 + count) * 1_033 + heavier.size) * 1_039 + heavier.weight;
        return (int) ((mixed * 0x9e3779b97f4a7c15L) >>> Integer.SIZE) & (RECENT.length - 1);
    }

    /** The weight of the lightest run; above every real weight if the stock is empty. */
    public long weight() {
        return weight;
    }

    /** The nodes of the lightest run. */
    public int count() {
        return count;
    }

    /** The nodes of a weight that none is below. It takes no branch, since one over many leaves is a coin toss. */
    public int countAt(long lowest) {
        return count & ~(int) ((lowest - weight) >> (Long.SIZE - 1));
    }

    /** The nodes of all runs. */
    public int size() {
        return size;
    }

    public Stock heavier() {
        return heavier;
    }
}
