package dev.berth.cluster;

/**
 * What is left of one group on one node.
 *
 * @param usable neither held nor faulty
 * @param free how many devices are usable, or what is left of a count-only quantity
 * @param largestFreeChunk the largest configured size that can be had; for a group with no chunks, the usable devices
 */
public record GroupState(DeviceSet held, DeviceSet faulty, DeviceSet usable, long free, int largestFreeChunk) {
    static GroupState of(GroupShape group, DeviceSet held, DeviceSet faulty) {
        DeviceSet usable = group.all().minus(held).minus(faulty);
        ChunkDomain domain = group.domain();
        int free = usable.size();
        return new GroupState(held, faulty, usable, free, domain == null ? free : domain.largestFreeChunk(usable));
    }

    static GroupState quantity(long left) {
        return new GroupState(DeviceSet.EMPTY, DeviceSet.EMPTY, DeviceSet.EMPTY, left, 0);
    }
}
