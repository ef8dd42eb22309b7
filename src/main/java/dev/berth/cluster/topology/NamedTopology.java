package dev.berth.cluster.topology;

import dev.berth.cluster.Require;

/** A topology as it is stored. The default one serves requests that name none. */
public record NamedTopology(String name, boolean isDefault, Topology topology) {
    public NamedTopology {
        Require.id("The topology name", name);
    }
}
