package dev.berth.cluster;

import java.util.BitSet;
import java.util.List;

/**
 * The cores that a node keeps for the jobs that hold its GPUs. Each GPU in turn gets the highest cores left on its
 * socket, or anywhere if it is tied to none, so that other jobs, which take the lowest first, stay out of the way.
 */
public final class KeptCores {
    private static final int[] NONE = new int[0];

    private final int[][][] byGroupAndPosition;
    private final BitSet all = new BitSet();

    KeptCores(Shape shape) {
        Processors processors = shape.processors();
        List<GroupShape> groups = shape.groups();
        BitSet left = shape.unreservedCores();
        byGroupAndPosition = new int[groups.size()][][];
        for (int group = 0; group < groups.size(); group++) {
            GroupShape gpus = groups.get(group);
            boolean keeps = processors.coresPerGpu() > 0 && gpus.name().equals(DeviceGroup.GPU);
            byGroupAndPosition[group] = new int[keeps ? gpus.devices() : 0][];
            for (int ordinal = 0; ordinal < byGroupAndPosition[group].length; ordinal++) {
                int position = gpus.positionOf(ordinal);
                byGroupAndPosition[group][position] = take(left, processors, gpus.socketAt(position));
            }
        }
    }

    private int[] take(BitSet left, Processors processors, int socket) {
        boolean anywhere = socket == DeviceGroup.NO_SOCKET;
        int low = anywhere ? 0 : socket * processors.coresPerSocket();
        int core = anywhere ? processors.cores() : low + processors.coresPerSocket();
        BitSet taken = new BitSet();
        for (int count = 0; count < processors.coresPerGpu(); count++) {
            core = left.previousSetBit(core - 1);
            if (core < low) {
                break;
            }
            taken.set(core);
        }
        left.andNot(taken);
        all.or(taken);
        return taken.stream().toArray();
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public void removeAllFrom(BitSet cores) {
        cores.andNot(all);
    }

    /** Adds those of this GPU's cores that are free, and says how many they are. */
    public int addFreeTo(BitSet cores, Availability available, int group, int position) {
        int added = 0;
        for (int core : position < byGroupAndPosition[group].length ? byGroupAndPosition[group][position] : NONE) {
            if (available.isCoreFree(core)) {
                cores.set(core);
                added++;
            }
        }
        return added;
    }
}
