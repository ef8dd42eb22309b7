package dev.berth.cluster.topology;

import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Limits;
import dev.berth.cluster.Require;
import dev.berth.cluster.topology.TreeTopology.Switch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Walks a tree's switches without recursion, and finds what is wrong with their links. */
final class SwitchGraph {
    private static final int MAX_LINKS = 4_000_000;
    private static final int CYCLE_NAMES_SHOWN = 8;

    private record Visit(Switch at, Iterator<String> children) {}

    private final Map<String, Switch> byName = new HashMap<>();
    private final Set<String> done = new HashSet<>();
    private final List<Switch> order = new ArrayList<>();

    private SwitchGraph() {}

    /** Depth first from the roots, each switch after its children, so that leaves with one parent are neighbours. */
    static List<Switch> childrenFirst(List<Switch> switches) {
        Require.that(!switches.isEmpty(), "The topology needs at least one switch.");
        Require.atMost("switches in the topology", switches.size(), 2L * Limits.NODES);
        long links = switches.stream()
                .mapToLong(each -> each.nodes().size() + each.children().size())
                .sum();
        Require.atMost("links in the topology", links, MAX_LINKS);
        SwitchGraph graph = new SwitchGraph();
        Set<String> children = new HashSet<>();
        for (Switch each : switches) {
            if (graph.byName.put(each.name(), each) != null) {
                throw new InvalidInput("The switch name " + Require.quote(each.name()) + " is used twice.");
            }
            children.addAll(each.children());
        }
        switches.stream().filter(each -> !children.contains(each.name())).forEach(graph::walk);
        // What no root reaches hangs on a cycle, which this walk will name.
        switches.forEach(graph::walk);
        return graph.order;
    }

    private void walk(Switch start) {
        if (done.contains(start.name())) {
            return;
        }
        List<Visit> path =
                new ArrayList<>(List.of(new Visit(start, start.children().iterator())));
        Set<String> onPath = new LinkedHashSet<>(List.of(start.name()));
        while (!path.isEmpty()) {
            Visit visit = path.get(path.size() - 1);
            if (!visit.children.hasNext()) {
                path.remove(path.size() - 1);
                onPath.remove(visit.at.name());
                done.add(visit.at.name());
                order.add(visit.at);
                continue;
            }
            String name = visit.children.next();
            Switch child = byName.get(name);
            if (child == null) {
                throw new InvalidInput("Switch " + Require.quote(visit.at.name()) + " has the child "
                        + Require.quote(name) + ", but no switch has that name.");
            }
            if (!done.contains(name)) {
                if (!onPath.add(name)) {
                    throw cycle(onPath, name);
                }
                path.add(new Visit(child, child.children().iterator()));
            }
        }
    }

    private static InvalidInput cycle(Set<String> path, String start) {
        List<String> loop = path.stream().dropWhile(name -> !name.equals(start)).toList();
        String shown =
                loop.stream().limit(CYCLE_NAMES_SHOWN).map(Require::quote).collect(Collectors.joining(" > "));
        return new InvalidInput(
                "The switches form a cycle: " + shown + (loop.size() > CYCLE_NAMES_SHOWN ? " > ..." : "") + " > "
                        + Require.quote(start) + "; no switch may lie below itself.");
    }
}
