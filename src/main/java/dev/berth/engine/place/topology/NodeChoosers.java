package dev.berth.engine.place.topology;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Request;
import dev.berth.cluster.TpuLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the chooser for a request. */
public final class NodeChoosers {
    private NodeChoosers() {}

    /** The rules that the request's topology, level, segments and layout set on this snapshot. */
    public static Outcome<NodeChooser> forRequest(Cluster cluster, Request request, @Nullable TpuLayout layout) {
        String name = request.topology();
        if (name != null && cluster.topology(name) == null) {
            return Outcome.refused(new Refusal.Stated(
                    Refusal.Kind.NOT_FOUND,
                    "UNKNOWN_TOPOLOGY",
                    "No topology is named " + name + "; correct the name or add the topology."));
        }
        return Outcome.granted(new FlatChooser(request.requiredNodes().stream()
                .map(cluster::node)
                .filter(Objects::nonNull)
                .toList()));
    }
}
