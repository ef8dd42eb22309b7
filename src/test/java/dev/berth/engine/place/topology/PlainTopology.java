package dev.berth.engine.place.topology;

import dev.berth.cluster.Node;
import dev.berth.cluster.Request;
import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.LabelTopology;
import dev.berth.cluster.topology.NodeGroup;
import dev.berth.cluster.topology.RingTopology;
import dev.berth.cluster.topology.Topology;
import dev.berth.cluster.topology.TorusTopology;
import dev.berth.cluster.topology.TreeTopology;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A topology's hard rules and cost for one request, written to be obviously right rather than fast. */
public final class PlainTopology {
    private record Switch(int level, Set<String> below) {}

    private final Topology topology;
    private final Request request;

    public PlainTopology(Topology topology, Request request) {
        this.topology = topology;
        this.request = request;
    }

    /** Whether these nodes, in any order, may go together. Whether each of them fits is not asked. */
    public boolean allows(Collection<Node> nodes) {
        Set<String> ids = ids(nodes);
        if (nodes.size() == 1 && request.within() == null && !(topology instanceof TorusTopology)) {
            return true;
        }
        if (topology instanceof TreeTopology tree) {
            int top = request.within() == null ? Integer.MAX_VALUE : Integer.parseInt(request.within());
            return switches(tree).stream().anyMatch(each -> each.level <= top && each.below.containsAll(ids));
        }
        if (topology instanceof LabelTopology labels) {
            return request.within() == null
                    || share(nodes, labels, labels.levels().indexOf(request.within()));
        }
        int size = segmentSize(nodes.size());
        if (topology instanceof BlockTopology blocks) {
            return nodes.size() % size == 0 && fitsBlocks(blocks, ids, size);
        }
        if (topology instanceof RingTopology rings) {
            return ids.stream()
                            .allMatch(id -> rings.rings().stream()
                                    .anyMatch(ring -> ring.nodes().contains(id)))
                    && rings.rings().stream().allMatch(ring -> isUntouchedOrArc(ring, ids, size));
        }
        return !(topology instanceof TorusTopology toruses) || covers(boxes(toruses, size), ids);
    }

    /** Whether each run of one segment's ranks would be legal as a job by itself. */
    public boolean keepsSegmentsTogether(List<Node> ranked) {
        int size = segmentSize(ranked.size());
        return IntStream.range(0, ranked.size() / size)
                .allMatch(at -> allows(ranked.subList(at * size, (at + 1) * size)));
    }

    /** Of a legal choice; compared left to right. */
    public long[] cost(Collection<Node> nodes) {
        Set<String> ids = ids(nodes);
        long weight = nodes.stream().mapToLong(Node::weight).sum();
        if (nodes.size() == 1) {
            return new long[] {weight};
        }
        if (topology instanceof TreeTopology tree) {
            List<Switch> switches = switches(tree);
            int level = switches.stream()
                    .filter(each -> each.below.containsAll(ids))
                    .mapToInt(Switch::level)
                    .min()
                    .orElseThrow();
            long leaves = switches.stream()
                    .filter(each -> each.level == 0 && !Collections.disjoint(each.below, ids))
                    .count();
            return new long[] {weight, level, leaves};
        }
        if (topology instanceof LabelTopology labels) {
            int last = labels.levels().size() - 1;
            int level = IntStream.rangeClosed(0, last)
                    .filter(up -> share(nodes, labels, last - up))
                    .min()
                    .orElse(last + 1);
            long leaves = nodes.stream()
                    .map(node -> share(List.of(node), labels, last) ? path(node, labels, last) : List.of(node.id()))
                    .distinct()
                    .count();
            return new long[] {weight, level, leaves};
        }
        if (topology instanceof BlockTopology blocks) {
            return new long[] {
                weight,
                blocks.blocks().stream()
                        .filter(block -> !Collections.disjoint(block.nodes(), ids))
                        .count()
            };
        }
        boolean byHeaviest = topology instanceof RingTopology || topology instanceof TorusTopology;
        return new long[] {
            byHeaviest ? nodes.stream().mapToLong(Node::weight).max().orElseThrow() : weight
        };
    }

    private int segmentSize(int nodes) {
        boolean segmented = topology instanceof BlockTopology
                || topology instanceof RingTopology
                || topology instanceof TorusTopology;
        return segmented && request.nodesPerSegment() > 0 ? Math.min(request.nodesPerSegment(), nodes) : nodes;
    }

    private static Set<String> ids(Collection<Node> nodes) {
        return nodes.stream().map(Node::id).collect(Collectors.toSet());
    }

    private static List<Switch> switches(TreeTopology tree) {
        Map<String, TreeTopology.Switch> byName = new HashMap<>();
        tree.switches().forEach(each -> byName.put(each.name(), each));
        return tree.switches().stream().map(each -> walk(each, byName)).toList();
    }

    private static Switch walk(TreeTopology.Switch from, Map<String, TreeTopology.Switch> byName) {
        int level = 0;
        Set<String> below = new HashSet<>(from.nodes());
        for (String name : from.children()) {
            Switch child = walk(byName.get(name), byName);
            level = Math.max(level, child.level + 1);
            below.addAll(child.below);
        }
        return new Switch(level, below);
    }

    private static boolean share(Collection<Node> nodes, LabelTopology labels, int key) {
        return nodes.stream()
                        .allMatch(node ->
                                node.labels().containsKey(labels.levels().get(key)))
                && nodes.stream()
                                .map(node -> path(node, labels, key))
                                .distinct()
                                .count()
                        == 1;
    }

    private static List<String> path(Node node, LabelTopology labels, int lastKey) {
        return labels.levels().subList(0, lastKey + 1).stream()
                .map(key -> node.labels().getOrDefault(key, ""))
                .toList();
    }

    private static boolean fitsBlocks(BlockTopology topology, Set<String> ids, int size) {
        List<Integer> sizes = topology.sizes();
        int base = sizes.get(0);
        int blocks = topology.blocks().size();
        int outer = sizes.stream()
                .filter(each -> each >= size)
                .findFirst()
                .map(each -> each / base)
                .orElse(blocks);
        int inner = sizes.stream()
                .filter(each -> each < size)
                .mapToInt(each -> each / base)
                .max()
                .orElse(1);
        int limit = (size + inner * base - 1) / (inner * base);
        Map<Integer, Map<Integer, Integer>> used = new HashMap<>();
        int wired = 0;
        for (int block = 0; block < blocks; block++) {
            int count = (int) topology.blocks().get(block).nodes().stream()
                    .filter(ids::contains)
                    .count();
            used.computeIfAbsent(block / outer, key -> new HashMap<>()).merge(block / inner, count, Integer::sum);
            wired += count;
        }
        return wired == ids.size()
                && used.values().stream().allMatch(piles -> splits(piles.values(), size, limit, new HashSet<>()));
    }

    /** Tries every way to draw one segment, then the rest. */
    private static boolean splits(Collection<Integer> counts, int size, int limit, Set<List<Integer>> tried) {
        List<Integer> piles =
                counts.stream().filter(count -> count > 0).sorted().toList();
        int total = piles.stream().mapToInt(count -> count).sum();
        if (total % size != 0 || piles.size() > total / size * limit || !tried.add(piles)) {
            return false;
        }
        return piles.size() <= limit
                || draws(new ArrayList<>(piles), 0, size, limit, rest -> splits(rest, size, limit, tried));
    }

    private static boolean draws(List<Integer> piles, int from, int missing, int parts, Predicate<List<Integer>> rest) {
        if (missing == 0 || parts == 0 || from == piles.size()) {
            return missing == 0 && rest.test(piles);
        }
        int pile = piles.get(from);
        boolean found = false;
        // The first pile must go to some segment, so it may as well go to this one.
        for (int count = Math.min(pile, missing); count >= (from == 0 ? 1 : 0) && !found; count--) {
            piles.set(from, pile - count);
            found = draws(piles, from + 1, missing - count, parts - Integer.signum(count), rest);
        }
        piles.set(from, pile);
        return found;
    }

    private static boolean isUntouchedOrArc(NodeGroup ring, Set<String> ids, int size) {
        List<String> nodes = ring.nodes();
        long taken = nodes.stream().filter(ids::contains).count();
        long arcs = IntStream.range(0, nodes.size())
                .filter(at -> ids.contains(nodes.get(at)) && !ids.contains(nodes.get((at + 1) % nodes.size())))
                .count();
        return taken == 0 || (taken == size && arcs <= 1);
    }

    private static Set<Set<String>> boxes(TorusTopology topology, int size) {
        Set<Set<String>> boxes = new HashSet<>();
        for (TorusTopology.Torus torus : topology.toruses()) {
            int[] dims = axes(torus.dims());
            for (TorusTopology.Box box : torus.placements()) {
                for (int corner = 0;
                        box.dims().volume() == size && corner < torus.nodes().size();
                        corner++) {
                    Set<String> nodes = new HashSet<>();
                    for (int place = 0; place < torus.nodes().size(); place++) {
                        if (holds(box, dims, point(corner, dims), point(place, dims))) {
                            nodes.add(torus.nodes().get(place));
                        }
                    }
                    boxes.add(nodes);
                }
            }
        }
        return boxes;
    }

    private static boolean holds(TorusTopology.Box box, int[] dims, int[] steps, int[] point) {
        int[] widths = axes(box.dims());
        int[] spacings = axes(box.anchorSpacing());
        int[] seeds = axes(box.anchorSeed());
        return IntStream.range(0, 3).allMatch(axis -> {
            int anchor = seeds[axis] + steps[axis] * (spacings[axis] == 0 ? widths[axis] : spacings[axis]);
            return Math.floorMod(point[axis] - anchor, dims[axis]) < widths[axis];
        });
    }

    private static int[] point(int place, int[] dims) {
        return new int[] {place % dims[0], place / dims[0] % dims[1], place / dims[0] / dims[1]};
    }

    private static int[] axes(TorusTopology.Axes axes) {
        return axes == null ? new int[3] : new int[] {axes.x(), axes.y(), axes.z()};
    }

    private static boolean covers(Set<Set<String>> boxes, Set<String> left) {
        if (left.isEmpty()) {
            return true;
        }
        String first = Collections.min(left);
        return boxes.stream()
                .filter(box -> box.contains(first) && left.containsAll(box))
                .anyMatch(box -> covers(
                        boxes, left.stream().filter(id -> !box.contains(id)).collect(Collectors.toSet())));
    }
}
