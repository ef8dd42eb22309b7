package dev.berth.cluster;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The devices of one resource name that a host last reported, in index order.
 *
 * @param chunking the chunks that the report proposed for all its devices
 */
public record DeviceScan(List<Found> devices, Chunking chunking, List<Warning> warnings) {
    /**
     * One GPU or TPU chip.
     *
     * @param address its PCI address, in lower case
     * @param cpus its local CPU list as it was reported
     */
    public record Found(
            String type,
            String address,
            @Nullable String uuid,
            List<String> files,
            @Nullable String cpus) {
        public Found {
            Require.name("type", type);
            address = Require.word("address", address).toLowerCase(Locale.ROOT);
            files = DeviceGroup.paths(files);
            if (uuid != null) {
                DeviceGroup.requireUuid(uuid);
            }
            if (cpus != null) {
                CpuSet.parse(cpus);
            }
        }
    }

    public DeviceScan {
        Require.atMost("devices in a scan", devices.size(), Limits.DEVICES_PER_GROUP);
        devices = List.copyOf(devices);
        warnings = List.copyOf(warnings);
        Set<String> addresses = new HashSet<>();
        Set<String> uuids = new HashSet<>();
        Set<String> types = new HashSet<>();
        for (Found device : devices) {
            // MIG slices of one GPU share its address, and only their UUIDs tell them apart.
            if (device.uuid == null && !addresses.add(device.address)) {
                throw new InvalidInput("The scan lists the device at " + Require.quote(device.address) + " twice.");
            }
            if (device.uuid != null && !uuids.add(device.uuid)) {
                throw new InvalidInput("The scan lists the uuid " + Require.quote(device.uuid) + " twice.");
            }
            types.add(DeviceGroup.typeKey(device.type));
        }
        Require.that(uuids.isEmpty() || addresses.isEmpty(), "A scan gives a uuid for every device, or for none.");
        Require.atMost("device types in a scan", types.size(), Limits.GROUPS_PER_NODE);
    }
}
