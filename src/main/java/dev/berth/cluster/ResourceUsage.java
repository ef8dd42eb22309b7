package dev.berth.cluster;

import java.util.Map;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * The fleet's devices of one resource name. Every figure counts devices; a sum of 0 has no entry.
 *
 * @param typedByType held by jobs that named a type, by {@link DeviceGroup#typeKey}
 * @param heldBySize by how many their holder has on the node
 * @param wholeBySize in groups that are wholly free, by the size of the group
 */
public record ResourceUsage(
        long held,
        long free,
        PMap<String, Long> typedByType,
        PMap<String, Long> freeByType,
        PMap<Integer, Long> heldBySize,
        PMap<Integer, Long> wholeBySize) {
    static final ResourceUsage NONE = new ResourceUsage(
            0, 0, HashTreePMap.empty(), HashTreePMap.empty(), HashTreePMap.empty(), HashTreePMap.empty());

    /** The devices in wholly free groups of this size or larger. */
    public long wholeFrom(int size) {
        long devices = 0;
        for (Map.Entry<Integer, Long> whole : wholeBySize.entrySet()) {
            devices += whole.getKey() >= size ? whole.getValue() : 0;
        }
        return devices;
    }

    ResourceUsage withFree(GroupShape group, long devices, int sign) {
        long change = sign * devices;
        return new ResourceUsage(
                held,
                free + change,
                typedByType,
                add(freeByType, group.typeKey(), change),
                heldBySize,
                devices == group.devices() ? add(wholeBySize, group.devices(), change) : wholeBySize);
    }

    ResourceUsage withHeld(Grant grant, boolean typed, int sign) {
        int size = grant.devices().size();
        long change = (long) sign * size;
        return new ResourceUsage(
                held + change,
                free,
                typed ? add(typedByType, DeviceGroup.typeKey(grant.type()), change) : typedByType,
                freeByType,
                add(heldBySize, size, change),
                wholeBySize);
    }

    private static <K> PMap<K, Long> add(PMap<K, Long> sums, K key, long amount) {
        long sum = sums.getOrDefault(key, 0L) + amount;
        return sum == 0 ? sums.minus(key) : sums.plus(key, sum);
    }
}
