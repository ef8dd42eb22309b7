package dev.berth.kubernetes;

import dev.berth.cluster.NaturalOrder;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Request;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The nodes that the scheduler last offered to each pod of a gang that has no allocation yet. It is lost in a restart,
 * and fills again as the scheduler retries.
 */
final class Offers {
    /** All the pods of a gang, in rank order, and the nodes that would do for every one of them. */
    record Quorum(List<PodRef> pods, Set<String> nodes) {}

    private record Offer(Request request, BitSet nodes) {}

    /** Offers are bits, since thousands of pods may each be offered thousands of nodes. */
    private static final class Gathering {
        final Map<String, Integer> bitOfNode = new HashMap<>();
        final Map<PodRef, Offer> offers = new HashMap<>();
    }

    private final Map<GangName, Gathering> gangs = new HashMap<>();

    /** Notes an offer, and answers with the quorum if enough pods have had one. */
    synchronized Outcome<Quorum> add(
            GangName gang, PodRef pod, Request request, Collection<String> nodes, Predicate<PodRef> hasLeft) {
        Gathering gathering = gangs.computeIfAbsent(gang, name -> new Gathering());
        BitSet bits = new BitSet();
        for (String node : nodes) {
            gathering.bitOfNode.putIfAbsent(node, gathering.bitOfNode.size());
            bits.set(gathering.bitOfNode.getOrDefault(node, 0));
        }
        gathering.offers.keySet().removeIf(hasLeft);
        gathering.offers.put(pod, new Offer(request, bits));
        if (!gathering.offers.values().stream().allMatch(offer -> offer.request.equals(request))) {
            return Outcome.refused(GangRefusal.GANG_MISMATCH);
        }
        if (gathering.offers.size() < request.maxNodes()) {
            return Outcome.refused(GangRefusal.GANG_INCOMPLETE);
        }
        return Outcome.granted(quorum(gathering, request.maxNodes()));
    }

    synchronized List<PodRef> pods() {
        return gangs.values().stream()
                .flatMap(gathering -> gathering.offers.keySet().stream())
                .toList();
    }

    synchronized void forget(GangName gang) {
        gangs.remove(gang);
    }

    synchronized void prune(Predicate<PodRef> hasLeft) {
        gangs.values().forEach(gathering -> gathering.offers.keySet().removeIf(hasLeft));
        gangs.values().removeIf(gathering -> gathering.offers.isEmpty());
    }

    /** Natural order of the names is the order of the indexes in a Job or a StatefulSet. */
    private static Quorum quorum(Gathering gathering, int size) {
        List<Map.Entry<PodRef, Offer>> members = gathering.offers.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(PodRef::name, NaturalOrder.NAMES)))
                .limit(size)
                .toList();
        BitSet common = new BitSet();
        common.set(0, gathering.bitOfNode.size());
        members.forEach(member -> common.and(member.getValue().nodes));
        Set<String> nodes = new HashSet<>();
        gathering.bitOfNode.forEach((node, bit) -> {
            if (common.get(bit)) {
                nodes.add(node);
            }
        });
        return new Quorum(members.stream().map(Map.Entry::getKey).toList(), nodes);
    }
}
