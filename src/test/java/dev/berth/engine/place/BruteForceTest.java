package dev.berth.engine.place;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.Claim;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Policy;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Request;
import dev.berth.cluster.ResourceRequest;
import dev.berth.cluster.Share;
import dev.berth.cluster.topology.BlockTopology;
import dev.berth.cluster.topology.NodeGroup;
import dev.berth.cluster.topology.RingTopology;
import dev.berth.cluster.topology.Topology;
import dev.berth.cluster.topology.TreeTopology;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/** On small mixed clusters every placement is legal, and every refusal is true. */
class BruteForceTest {
    private static final List<String> LEFT = List.of("n0", "n1", "n2");
    private static final List<String> RIGHT = List.of("n3", "n4", "n5");
    private static final List<String> ALL = List.of("n0", "n1", "n2", "n3", "n4", "n5");

    private record Wiring(Topology topology, Predicate<List<String>> mayGoTogether) {}

    private static final List<Wiring> WIRINGS = List.of(
            new Wiring(null, names -> true),
            new Wiring(
                    new TreeTopology(List.of(
                            new TreeTopology.Switch("left", LEFT, List.of()),
                            new TreeTopology.Switch("right", RIGHT, List.of()))),
                    BruteForceTest::onOneSide),
            new Wiring(
                    new BlockTopology(
                            List.of(3, 6), List.of(new NodeGroup("left", LEFT), new NodeGroup("right", RIGHT))),
                    names -> names.size() > 3 || onOneSide(names)),
            new Wiring(new RingTopology(List.of(new NodeGroup("ring", ALL))), BruteForceTest::isAnArc));

    @Property(seed = "5", tries = 2000, shrinking = ShrinkingMode.OFF)
    void aJobIsPlacedLegallyWheneverItCanBe(@ForAll long seed) {
        Random random = new Random(seed);
        List<SmallNode> nodes =
                ALL.stream().map(name -> SmallNode.random(name, random)).toList();
        Wiring wiring = WIRINGS.get(random.nextInt(WIRINGS.size()));
        Request request = request(random);
        PlainRules rules = new PlainRules(request, wiring.mayGoTogether);
        List<List<SmallNode>> legal = rules.legalSets(nodes);

        Outcome<Placement> outcome = Placer.place(fleet(nodes, wiring).cluster(), request);

        String story = request + "\n" + nodes + "\n" + wiring.topology + "\n" + outcome;
        assertThat(outcome.isGranted()).as(story).isEqualTo(!legal.isEmpty());
        if (outcome.isGranted()) {
            List<PlainRules.Part> parts = outcome.value().shares().stream()
                    .map(share -> part(nodes, share))
                    .toList();
            assertThat(rules.isLegal(parts)).as(story).isTrue();
            assertBest(request, parts.stream().map(PlainRules.Part::node).toList(), legal, story);
        } else {
            boolean never = rules.legalSets(nodes.stream().map(SmallNode::idle).toList())
                    .isEmpty();
            assertThat(outcome.refusal().kind()).as(story).isEqualTo(never ? Refusal.Kind.NEVER : Refusal.Kind.NOT_NOW);
        }
        Statistics.collect(
                outcome.isGranted() ? "placed" : outcome.refusal().kind().name());
        Statistics.coverage(share -> List.of("placed", "NOT_NOW", "NEVER")
                .forEach(kind -> share.check(kind).percentage(percent -> percent > 10)));
    }

    private static void assertBest(Request request, List<SmallNode> chosen, List<List<SmallNode>> legal, String story) {
        if (request.maxNodes() > 0) {
            assertThat(legal).as("as many as can be had: " + story).allMatch(other -> other.size() <= chosen.size());
        }
        if (request.maxNodes() == 1) {
            assertThat(legal)
                    .as("lightest: " + story)
                    .allMatch(other -> other.get(0).weight() >= chosen.get(0).weight());
        }
    }

    private static Request request(Random random) {
        int min = 1 + random.nextInt(4) * random.nextInt(3) / 2;
        int max = min + (random.nextInt(4) == 0 ? 1 + random.nextInt(2) : 0);
        Request.Builder request = Request.builder().minNodes(min).maxNodes(max).cpusPerTask(1 + random.nextInt(4) / 3);
        int perNode = 1 + random.nextInt(4);
        switch (random.nextInt(6)) {
            case 0 -> request.tasks(max + random.nextInt(6));
            case 1 -> request.nodes(0).tasks(2 + random.nextInt(8));
            case 2 -> request.tasksPerNode(perNode);
            case 3 ->
                request.nodes(min).tasksPerNode(perNode).tasks(min * perNode - (min > 1 ? random.nextInt(perNode) : 0));
            default -> request.cpusPerTask(0).cpusPerNode(random.nextInt(5));
        }
        List<String> any = List.of();
        switch (random.nextInt(8)) {
            case 0, 1, 2 -> request.resources(ResourceRequest.perNode("gpu", 1 + random.nextInt(4)));
            case 3, 4 -> request.resources(new ResourceRequest("gpu", any, 0, 1, 0, 0));
            case 5 -> request.resources(new ResourceRequest("gpu", any, 0, 0, 1 + random.nextInt(2), 0));
            case 6 -> request.resources(new ResourceRequest("gpu", any, 0, 0, 0, Math.max(2, max) + random.nextInt(5)));
            default -> request.resources();
        }
        return request.memoryMibPerNode(random.nextInt(6))
                .enforceBinding(random.nextInt(3) == 0)
                .exclusive(random.nextInt(10) == 0)
                .requiredNodes(random.nextInt(6) == 0 ? List.of(LEFT.get(random.nextInt(3))) : List.of())
                .excludedNodes(random.nextInt(6) == 0 ? List.of(RIGHT.get(random.nextInt(3))) : List.of())
                .policy(List.of(Policy.values()).get(random.nextInt(4)))
                .build();
    }

    private static Fleet fleet(List<SmallNode> nodes, Wiring wiring) {
        Fleet fleet = wiring.topology == null ? Fleet.empty() : Fleet.empty().topology(wiring.topology);
        for (SmallNode node : nodes) {
            fleet = fleet.nodes(node.name(), node.spec());
            fleet = node.draining() ? fleet.draining(node.name()) : fleet;
            if (!node.isIdle()) {
                Claim claim = Claim.of(List.of(node.held()));
                fleet = fleet.held(
                        claim, Pinning.pin(fleet.cluster(), claim.pinned()).value());
            }
        }
        return fleet;
    }

    private static PlainRules.Part part(List<SmallNode> nodes, Share share) {
        int gpus = share.resources().stream()
                .mapToInt(grant -> SmallNode.bits(grant.indexes()))
                .sum();
        int cores = SmallNode.bits(share.cpus().stream().boxed().toList());
        return new PlainRules.Part(nodes.get(ALL.indexOf(share.node())), share.tasks(), gpus, cores);
    }

    private static boolean onOneSide(List<String> names) {
        return LEFT.containsAll(names) || RIGHT.containsAll(names);
    }

    private static boolean isAnArc(List<String> names) {
        return names.stream()
                        .filter(name -> !names.contains(ALL.get((ALL.indexOf(name) + 1) % ALL.size())))
                        .count()
                <= 1;
    }
}
