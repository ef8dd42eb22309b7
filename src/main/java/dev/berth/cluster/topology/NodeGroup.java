package dev.berth.cluster.topology;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Limits;
import dev.berth.cluster.Require;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A block or a ring: plain node names, in their declared order. */
public record NodeGroup(String name, List<String> nodes) {
    public NodeGroup {
        Require.word("A name in the topology", name);
        nodes = List.copyOf(nodes);
        String field = "A node of " + Require.quote(name);
        nodes.forEach(node -> Require.id(field, node));
    }

    /** Checks that the groups, each one a {@code kind} such as "block", have names and nodes of their own. */
    static List<NodeGroup> disjoint(String kind, List<NodeGroup> groups) {
        Require.that(!groups.isEmpty(), "The topology needs at least one " + kind + ".");
        Require.atMost(kind + " entries in the topology", groups.size(), Limits.NODES);
        long nodeCount = groups.stream().mapToLong(group -> group.nodes.size()).sum();
        Require.atMost("nodes in the topology", nodeCount, Limits.NODES);
        Set<String> names = new HashSet<>();
        Map<String, String> owners = new HashMap<>();
        for (NodeGroup group : groups) {
            if (!names.add(group.name)) {
                throw new InvalidInput("The " + kind + " name " + Require.quote(group.name) + " is used twice.");
            }
            for (String node : group.nodes) {
                String owner = owners.put(node, group.name);
                if (owner != null) {
                    String again = owner.equals(group.name) ? " twice" : " and in " + Require.quote(group.name);
                    throw new InvalidInput("Node " + node + " is in " + kind + " " + Require.quote(owner) + again
                            + "; list it once, in one " + kind + ".");
                }
            }
        }
        return List.copyOf(groups);
    }
}
