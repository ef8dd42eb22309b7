package dev.berth.engine.launch;

import dev.berth.cluster.Device;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.Hardware;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** CUDA's and ROCm's variables. */
final class GpuVariables {
    private GpuVariables() {}

    /** @param gpus by ascending index */
    static void add(Map<String, String> env, Hardware hardware, List<Device> gpus) {
        if (gpus.isEmpty()) {
            return;
        }
        BitSet amdGroups = new BitSet();
        BitSet nvidiaGroups = new BitSet();
        for (int group = 0; group < hardware.groups().size(); group++) {
            DeviceGroup described = hardware.groups().get(group);
            if (described.name().equals(DeviceGroup.GPU)) {
                (GpuVendor.of(described) == GpuVendor.AMD ? amdGroups : nvidiaGroups).set(group);
            }
        }
        add(env, GpuVendor.NVIDIA, within(nvidiaGroups, gpus), indexesOf(amdGroups, hardware, nvidiaGroups));
        add(env, GpuVendor.AMD, within(amdGroups, gpus), indexesOf(nvidiaGroups, hardware, amdGroups));
    }

    /** A runtime numbers only its own vendor's GPUs, so those of the other are taken out of the count. */
    private static void add(Map<String, String> env, GpuVendor vendor, List<Device> gpus, BitSet foreignIndexes) {
        if (gpus.isEmpty()) {
            return;
        }
        boolean byUuid = true;
        for (Device gpu : gpus) {
            byUuid &= gpu.uuid() != null;
        }
        StringJoiner names = new StringJoiner(",");
        for (Device gpu : gpus) {
            int foreignBefore = foreignIndexes.isEmpty()
                    ? 0
                    : foreignIndexes.get(0, gpu.index()).cardinality();
            names.add(byUuid ? gpu.uuid() : Integer.toString(gpu.index() - foreignBefore));
        }
        env.put(vendor.variable, names.toString());
        if (vendor == GpuVendor.NVIDIA && !byUuid) {
            env.put("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
        }
    }

    private static List<Device> within(BitSet groups, List<Device> gpus) {
        List<Device> within = new ArrayList<>();
        for (Device gpu : gpus) {
            if (groups.get(gpu.group())) {
                within.add(gpu);
            }
        }
        return within;
    }

    /** The indexes in the other vendor's groups; not worked out on a node that has none of one's own. */
    private static BitSet indexesOf(BitSet otherGroups, Hardware hardware, BitSet ownGroups) {
        BitSet indexes = new BitSet(0);
        if (!ownGroups.isEmpty() && !otherGroups.isEmpty()) {
            otherGroups.stream().forEach(group -> hardware.devices(group).forEach(gpu -> indexes.set(gpu.index())));
        }
        return indexes;
    }
}
