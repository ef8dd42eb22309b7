package dev.berth.cluster;

import java.util.List;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * Sums over the fleet, from which the {@code pack} policy learns what jobs look like.
 *
 * @param devices devices held; {@code cpus} and {@code memoryMib} are what their holders hold beside them
 * @param free for each {@link GroupShape#kindKey}, its usable devices
 * @param typed for each kind, its devices held by jobs that named a type
 */
public record Usage(long devices, long cpus, long memoryMib, PMap<String, Long> free, PMap<String, Long> typed) {
    static final Usage NONE = new Usage(0, 0, 0, HashTreePMap.empty(), HashTreePMap.empty());

    /** The sums with this node's free devices added ({@code sign} 1) or taken out (-1). */
    Usage after(Node node, int sign) {
        PMap<String, Long> sums = free;
        List<GroupShape> groups = node.shape().groups();
        for (int group = 0; group < groups.size(); group++) {
            if (!groups.get(group).countOnly()) {
                sums = add(
                        sums,
                        groups.get(group).kindKey(),
                        sign * node.available().group(group).free());
            }
        }
        return new Usage(devices, cpus, memoryMib, sums, typed);
    }

    /** The sums with this share added ({@code sign} 1) or taken out (-1). */
    Usage after(Claim claim, Share share, int sign) {
        int count = share.deviceCount();
        if (count == 0) {
            return this;
        }
        PMap<String, Long> sums = typed;
        for (Grant grant : share.resources()) {
            if (namesType(claim, grant.name())) {
                String kind = DeviceGroup.label(grant.name(), DeviceGroup.typeKey(grant.type()));
                sums = add(sums, kind, (long) sign * grant.devices().size());
            }
        }
        return new Usage(
                devices + (long) sign * count,
                cpus + (long) sign * share.cpus().size(),
                memoryMib + sign * share.memoryMib(),
                free,
                sums);
    }

    private static boolean namesType(Claim claim, String resource) {
        Request request = claim.request();
        return request != null
                && request.resources().stream()
                        .anyMatch(wanted -> wanted.name().equals(resource)
                                && !wanted.types().isEmpty());
    }

    private static PMap<String, Long> add(PMap<String, Long> sums, String kind, long amount) {
        long sum = sums.getOrDefault(kind, 0L) + amount;
        if (amount == 0) {
            return sums;
        }
        return sum == 0 ? sums.minus(kind) : sums.plus(kind, sum);
    }
}
