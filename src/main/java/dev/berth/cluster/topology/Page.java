package dev.berth.cluster.topology;

import dev.berth.cluster.Availability;
import dev.berth.cluster.Node;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Consecutive shelves. Their nodes' amounts lie together, so that comparing them all follows no pointer. */
final class Page {
    static final int SHELVES = 16;
    static final int SLOTS = SHELVES * Shelf.SLOTS;

    private final Shelf[] shelves;
    private final long[] versions;
    private final Amounts free;
    private final Amounts idle;

    private Page(Shelf[] shelves, long[] versions, Amounts free, Amounts idle) {
        this.shelves = shelves;
        this.versions = versions;
        this.free = free;
        this.idle = idle;
    }

    static Page of(@Nullable Node[] nodes) {
        Shelf[] shelves = new Shelf[SHELVES];
        Arrays.setAll(shelves, at -> new Shelf(Arrays.copyOfRange(nodes, at * Shelf.SLOTS, (at + 1) * Shelf.SLOTS)));
        return new Page(
                shelves,
                new long[SHELVES],
                Amounts.of(slot -> free(nodes[slot])),
                Amounts.of(slot -> idle(nodes[slot])));
    }

    /** As {@link Shelf#with}. */
    Page with(int slot, @Nullable Node node, long version) {
        int at = slot / Shelf.SLOTS;
        Shelf[] nextShelves = shelves.clone();
        nextShelves[at] = shelves[at].with(slot % Shelf.SLOTS, node, version);
        long[] nextVersions = versions.clone();
        nextVersions[at] = version;
        return new Page(nextShelves, nextVersions, free.with(slot, free(node)), idle.with(slot, idle(node)));
    }

    private static @Nullable Availability free(@Nullable Node node) {
        return node == null ? null : node.available();
    }

    private static @Nullable Availability idle(@Nullable Node node) {
        return node == null ? null : node.shape().idle();
    }

    Shelf shelf(int at) {
        return shelves[at];
    }

    /** Of each shelf, the version of its latest write. The array is this page's alone, and must not be changed. */
    long[] versions() {
        return versions;
    }

    Amounts amounts(boolean ifIdle) {
        return ifIdle ? idle : free;
    }
}
