package dev.berth.inventory.slurm;

import dev.berth.cluster.TpuType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The TPU families of tpu.yaml. */
final class TpuYaml {
    /** PCI reads all ones where there is no device, so no chip has this id. */
    private static final int NO_DEVICE = 0xffff;

    private TpuYaml() {}

    static List<TpuType> read(FileSource.File file) {
        YamlValue top = YamlValue.parse(file);
        if (!top.isPresent()) {
            return List.of();
        }
        Map<String, TpuType> types = new LinkedHashMap<>();
        Map<List<Integer>, TpuType> byPciIds = new LinkedHashMap<>();
        for (YamlValue entry : top.get("tpu_types").required().items()) {
            TpuType type = type(entry);
            if (types.putIfAbsent(type.type(), type) != null) {
                throw entry.place().fault("The type " + type.type() + " is listed twice.");
            }
            TpuType twin = byPciIds.putIfAbsent(List.of(type.vendorId(), type.pciDeviceId()), type);
            if (twin != null && type.pciDeviceId() != NO_DEVICE) {
                throw entry.place().fault(type.type() + " has the same PCI ids as " + twin.type() + ".");
            }
        }
        return List.copyOf(types.values());
    }

    private static TpuType type(YamlValue entry) {
        String name = entry.get("type").text();
        List<Integer> perNode = shape(entry.get("shape_per_node"));
        List<Integer> perSegment = shape(entry.get("shape_per_segment"));
        int nodesPerPod = entry.get("nodes_per_pod").number();
        int vendor = pciId(entry.get("vendor_id"), TpuType.GOOGLE);
        int device = pciId(entry.get("pci_device_id"), NO_DEVICE);
        return entry.place().blame(() -> new TpuType(name, perNode, perSegment, nodesPerPod, vendor, device, Map.of()));
    }

    private static List<Integer> shape(YamlValue value) {
        String text = value.text();
        return value.place().blame(() -> TpuType.parseShape(value.key(), text));
    }

    private static int pciId(YamlValue value, int otherwise) {
        if (!value.isPresent()) {
            return otherwise;
        }
        String text = value.text();
        return value.place().blame(() -> TpuType.parsePciId(value.key(), text));
    }
}
