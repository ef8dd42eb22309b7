package dev.berth.engine.launch;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;

/** How ranks are dealt to a job's nodes. */
public enum Distribution {
    /** A node gets all its ranks before the next gets any. */
    BLOCK,
    /** Each round gives one rank to every node that has room. */
    CYCLIC;

    public static Distribution parse(String text) {
        for (Distribution distribution : values()) {
            if (distribution.name().equalsIgnoreCase(text)) {
                return distribution;
            }
        }
        throw new InvalidInput("distribution " + Require.quote(text) + " must be block or cyclic.");
    }
}
