package dev.berth.engine.plan.shadow;

import dev.berth.cluster.Availability;
import dev.berth.cluster.Node;
import java.util.stream.IntStream;

/** Free devices that no job for a whole node can have, because another device of their node is held. */
public final class Stranded {
    private Stranded() {}

    public static int on(Node node) {
        Availability available = node.available();
        boolean holdsDevice = IntStream.range(0, node.shape().groups().size())
                .anyMatch(group -> available.group(group).held().size() > 0);
        return node.status() == Node.Status.IN_USE && holdsDevice ? available.freeDevices() : 0;
    }
}
