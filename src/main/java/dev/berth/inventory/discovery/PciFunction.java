package dev.berth.inventory.discovery;

import dev.berth.cluster.Require;
import dev.berth.cluster.TpuType;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a host's {@code /sys/bus/pci/devices}.
 *
 * @param address in lower case, such as {@code 0000:00:04.1}
 * @param localCpulist as it was read, so it may be malformed
 */
public record PciFunction(
        String address,
        int vendor,
        int device,
        @Nullable Integer iommuGroup,
        @Nullable String localCpulist) {
    public PciFunction {
        address = Require.word("address", address.strip()).toLowerCase(Locale.ROOT);
        if (iommuGroup != null) {
            Require.inRange("iommuGroup", iommuGroup, 0, Integer.MAX_VALUE);
        }
    }

    /** Takes the ids as sysfs writes them, such as {@code 0x1ae0}. */
    public static PciFunction parse(
            String address, String vendor, String device, @Nullable Integer iommuGroup, @Nullable String localCpulist) {
        return new PciFunction(
                address,
                TpuType.parsePciId("vendor", vendor),
                TpuType.parsePciId("device", device),
                iommuGroup,
                localCpulist);
    }
}
