package dev.berth.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job gets of one group on one node.
 *
 * @param count the number of devices, or the quantity of a count-only resource
 * @param devices by ascending index; empty for a count-only resource
 */
public record Grant(String name, @Nullable String type, long count, List<Held> devices) {
    /**
     * A device as it was handed out. The index and files stay as given; only the identity follows later scans.
     *
     * @param identity see {@link DeviceId}
     */
    public record Held(int index, String identity, List<String> files) {
        public static Held of(Device device) {
            return new Held(device.index(), device.identity(), device.files());
        }
    }

    public Grant {
        devices = List.copyOf(devices);
    }

    public List<Integer> indexes() {
        return devices.stream().map(Held::index).toList();
    }
}
