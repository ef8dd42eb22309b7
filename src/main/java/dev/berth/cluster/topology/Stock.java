package dev.berth.cluster.topology;

import java.util.Arrays;

/** Some nodes counted by weight: a run of the lightest ones, then the stock of all that are heavier. */
public final class Stock {
    public static final Stock EMPTY = new Stock();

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
            stock = new Stock(weights[start], end - start, stock);
        }
        return stock;
    }

    /** The weight of the lightest run; above every real weight if the stock is empty. */
    public long weight() {
        return weight;
    }

    /** The nodes of the lightest run. */
    public int count() {
        return count;
    }

    /** The nodes of all runs. */
    public int size() {
        return size;
    }

    public Stock heavier() {
        return heavier;
    }

    /** Whether it has lighter nodes than the other, or as light ones and fewer in all. */
    boolean isTighterThan(Stock other) {
        return weight < other.weight || (weight == other.weight && size < other.size);
    }
}
