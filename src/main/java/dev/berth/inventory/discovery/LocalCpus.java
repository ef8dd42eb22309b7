package dev.berth.inventory.discovery;

import dev.berth.cluster.CpuSet;
import dev.berth.cluster.InvalidInput;
import org.jspecify.annotations.Nullable;

/** A CPU list that cannot be read costs a device its affinity, and not its place in the scan. */
final class LocalCpus {
    private LocalCpus() {}

    static @Nullable String ifReadable(@Nullable String list) {
        try {
            return list == null || CpuSet.parse(list).isEmpty() ? null : list.strip();
        } catch (InvalidInput malformed) {
            return null;
        }
    }
}
