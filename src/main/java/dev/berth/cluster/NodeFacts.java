package dev.berth.cluster;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about a node. What was declared, what was scanned and what an operator set stay apart, so that no
 * source erases another's facts.
 *
 * @param scans the latest scan of each resource name
 * @param drainReason present, though maybe empty, while the node is draining
 * @param faults the unhealthy devices, each with a reason that may be empty
 */
public record NodeFacts(
        String id,
        NodeSpec declared,
        Map<String, DeviceScan> scans,
        @Nullable String drainReason,
        Map<DeviceId, String> faults) {

    public NodeFacts {
        Require.id("The node id", id);
        scans = Map.copyOf(scans);
        faults = Map.copyOf(faults);
        if (drainReason != null) {
            Require.text("reason", drainReason);
        }
        faults.values().forEach(reason -> Require.text("reason", reason));
    }

    public static NodeFacts of(String id, NodeSpec declared) {
        return new NodeFacts(id, declared, Map.of(), null, Map.of());
    }

    public NodeFacts withDeclared(NodeSpec spec) {
        return new NodeFacts(id, spec, scans, drainReason, faults);
    }

    public NodeFacts withScan(String resource, DeviceScan scan) {
        Map<String, DeviceScan> all = new HashMap<>(scans);
        all.put(resource, scan);
        return new NodeFacts(id, declared, all, drainReason, faults);
    }

    /** A null reason makes the node active. */
    public NodeFacts withDrainReason(@Nullable String reason) {
        return new NodeFacts(id, declared, scans, reason, faults);
    }

    /** A null reason makes the device healthy. */
    public NodeFacts withFault(DeviceId device, @Nullable String reason) {
        Map<DeviceId, String> all = new HashMap<>(faults);
        if (reason == null) {
            all.remove(device);
        } else {
            all.put(device, reason);
        }
        return new NodeFacts(id, declared, scans, drainReason, all);
    }
}
