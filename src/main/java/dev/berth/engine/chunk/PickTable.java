package dev.berth.engine.chunk;

import dev.berth.cluster.ChunkDomain;
import dev.berth.cluster.Chunking;
import dev.berth.cluster.DeviceSet;
import java.util.BitSet;

/**
 * Every answer of a pick in domains of up to eight devices, which most nodes have. A search of so few spends its time on
 * branches that depend on which devices are free, and a lookup has none.
 *
 * <p>The pick must depend only on the usable devices and on the sizes of a chunk and its parent, so one table serves all
 * such domains. A chunk of the largest size counts as its own parent.
 */
final class PickTable {
    private static final int DEVICES = 8;

    interface Pick {
        int in(ChunkDomain domain, DeviceSet usable, int level);
    }

    /** By the chunk's size, then its parent's, then the byte whose bits are the usable devices. */
    private final byte[] starts = new byte[(DEVICES * DEVICES) << DEVICES];

    PickTable(Pick pick) {
        for (int size = 1; size <= DEVICES; size++) {
            for (int parent = size; parent <= DEVICES; parent += size) {
                Chunking chunking = parent == size ? Chunking.of(size) : Chunking.of(size, parent);
                ChunkDomain domain = new ChunkDomain(DEVICES / parent * parent, chunking);
                for (int free = 0; free < 1 << domain.devices(); free++) {
                    DeviceSet usable = DeviceSet.of(BitSet.valueOf(new long[] {free}));
                    starts[entry(size, parent, free)] = (byte) pick.in(domain, usable, 0);
                }
            }
        }
    }

    static boolean covers(ChunkDomain domain) {
        return domain.devices() <= DEVICES;
    }

    int pick(ChunkDomain domain, DeviceSet usable, int level) {
        int parent = domain.size(Math.min(level + 1, domain.levels() - 1));
        return starts[entry(domain.size(level), parent, (int) usable.window(0, DEVICES))];
    }

    private static int entry(int size, int parent, int free) {
        return ((size - 1) * DEVICES + parent - 1) << DEVICES | free;
    }
}
