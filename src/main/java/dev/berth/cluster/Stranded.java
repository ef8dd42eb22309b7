package dev.berth.cluster;

/** Free devices that no job for a whole node can have, because another device of their node is held. */
public final class Stranded {
    private Stranded() {}

    /** A node that takes no new work has no free devices, and so strands none. */
    public static int on(Node node) {
        if (node.status() != Node.Status.IN_USE) {
            return 0;
        }
        Availability available = node.available();
        int held = 0;
        for (int group = 0; group < node.shape().groups().size(); group++) {
            held += available.group(group).held().size();
        }
        return (int) among(held, available.freeDevices());
    }

    /** On a node with so many devices held and so many free. */
    public static long among(long held, long free) {
        return held == 0 ? 0 : free;
    }
}
