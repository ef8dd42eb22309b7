package dev.berth.engine.place.topology;

import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.LabelTopology;
import dev.berth.cluster.topology.NodeGroup;
import dev.berth.cluster.topology.RingTopology;
import dev.berth.cluster.topology.Topology;
import dev.berth.cluster.topology.TorusTopology;
import dev.berth.cluster.topology.TorusTopology.Axes;
import dev.berth.cluster.topology.TreeTopology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Small, untidy topologies of each kind. They shuffle the nodes, and may leave one out or name one that is missing. */
public enum RandomTopology {
    TREE,
    LABELS,
    BLOCK,
    RING,
    TORUS;

    /** For a node of a fleet under {@link #LABELS}. Rack names repeat across zones, and either label may be missing. */
    public static Map<String, String> labels(Random random) {
        Map<String, String> labels = new HashMap<>();
        for (String key : List.of("zone", "rack")) {
            if (random.nextInt(6) > 0) {
                labels.put(key, key + random.nextInt(2));
            }
        }
        return labels;
    }

    public Topology over(List<String> fleet, Random random) {
        List<String> nodes = new ArrayList<>(fleet);
        Collections.shuffle(nodes, random);
        if (random.nextInt(5) == 0) {
            nodes.set(0, "missing");
        }
        return switch (this) {
            case TREE -> tree(nodes, random);
            case LABELS -> new LabelTopology(List.of("zone", "rack"));
            case BLOCK -> blocks(nodes, random);
            case RING -> new RingTopology(groups(nodes, 2, 6, random));
            case TORUS -> toruses(nodes, random);
        };
    }

    private static List<NodeGroup> groups(List<String> nodes, int least, int most, Random random) {
        List<NodeGroup> groups = new ArrayList<>();
        for (int from = 0, to; from < nodes.size(); from = to) {
            to = Math.min(nodes.size(), from + random.nextInt(least, most + 1));
            groups.add(new NodeGroup("g" + groups.size(), nodes.subList(from, to)));
        }
        return groups;
    }

    /** Any switch may get any earlier ones as children, which gives fat, lopsided and parted trees. */
    private static Topology tree(List<String> nodes, Random random) {
        List<TreeTopology.Switch> switches = new ArrayList<>();
        groups(nodes, 1, 4, random)
                .forEach(group -> switches.add(new TreeTopology.Switch(group.name(), group.nodes(), List.of())));
        for (int more = random.nextInt(1, 5); more > 0; more--) {
            List<String> children = switches.stream()
                    .filter(each -> random.nextBoolean())
                    .map(TreeTopology.Switch::name)
                    .toList();
            switches.add(new TreeTopology.Switch("s" + more, List.of(), children));
        }
        Collections.shuffle(switches, random);
        return new TreeTopology(switches);
    }

    private static Topology blocks(List<String> nodes, Random random) {
        int base = random.nextInt(1, 4);
        List<Integer> sizes = IntStream.range(0, 4)
                .filter(doublings -> doublings == 0 || random.nextInt(3) == 0)
                .mapToObj(doublings -> base << doublings)
                .toList();
        return new BlockTopology(
                random.nextInt(8) == 0 ? List.of() : sizes, groups(nodes, Math.max(1, base - 1), base + 1, random));
    }

    private static Topology toruses(List<String> nodes, Random random) {
        List<TorusTopology.Torus> toruses = new ArrayList<>();
        for (int from = 0; from < nodes.size(); ) {
            Axes dims = new Axes(random.nextInt(1, 5), random.nextInt(1, 4), random.nextInt(1, 3));
            int to = from + (int) dims.volume();
            if (to <= nodes.size()) {
                List<TorusTopology.Box> boxes = IntStream.range(0, 4)
                        .mapToObj(box -> new TorusTopology.Box(
                                new Axes(width(dims.x(), random), width(dims.y(), random), width(dims.z(), random)),
                                offsets(random),
                                offsets(random)))
                        .toList();
                toruses.add(new TorusTopology.Torus("t" + from, dims, nodes.subList(from, to), boxes));
                from = to;
            }
        }
        return new TorusTopology(toruses);
    }

    private static int width(int length, Random random) {
        return random.nextInt(1, Math.min(2, length) + 1);
    }

    private static Axes offsets(Random random) {
        return random.nextBoolean() ? null : new Axes(random.nextInt(3), random.nextInt(3), random.nextInt(3));
    }
}
