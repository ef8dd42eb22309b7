package dev.berth.engine.place;

import dev.berth.cluster.NaturalOrder;
import dev.berth.cluster.Node;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.Rejection;
import dev.berth.cluster.index.NodeClass;
import dev.berth.cluster.index.NodeTree;
import dev.berth.engine.place.NodeRefusal.Plain;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every node's verdict on one demand, counted by reason. Whole classes and subtrees are judged at once. */
final class Survey {
    private static final String FITS = "";
    private static final Comparator<Rejection> COMMONEST_FIRST = Comparator.comparingInt(
                    (Rejection group) -> -group.count())
            .thenComparing(group -> group.refusal().reason());

    private final FittingNodes candidates;
    private final Scope scope;
    private final Map<String, Verdicts> byReason = new HashMap<>();
    private boolean rejectedOffShortList;

    Survey(FittingNodes candidates) {
        this.candidates = candidates;
        scope = candidates.scope();
        List<Node> shortList = scope.shortList();
        if (shortList == null) {
            scope.cluster().classes().forEach(this::judge);
        } else {
            shortList.forEach(node -> verdicts(refusalUnlessExcluded(node)).add(node));
            if (scope.offered() == null) {
                verdicts(scope.refusalOffShortList()).adjust(scope.cluster().nodeCount() - shortList.size());
                rejectedOffShortList = true;
            }
        }
        Set<String> offered = scope.offered();
        for (Node excluded : scope.known(scope.excluded())) {
            if (offered == null || offered.contains(excluded.id())) {
                verdicts(refusalUnlessExcluded(excluded)).adjust(-1);
                verdicts(Plain.NODE_EXCLUDED).add(excluded);
            }
        }
    }

    int fittingCount() {
        return verdicts(null).count();
    }

    /** The first by name. */
    List<Node> fitting(int limit) {
        return verdicts(null).first(limit, candidates::mayFit, candidates::fits);
    }

    List<Rejection> rejected(int limit) {
        List<Rejection> groups = new ArrayList<>();
        byReason.forEach((reason, verdicts) -> {
            if (!reason.equals(FITS) && verdicts.count() > 0) {
                List<Node> first = first(reason, verdicts, Math.max(1, limit));
                List<String> names = first.stream().limit(limit).map(Node::id).toList();
                groups.add(new Rejection(Objects.requireNonNull(refusal(first.get(0))), verdicts.count(), names));
            }
        });
        List<String> unknown = Objects.requireNonNullElse(scope.offered(), Set.<String>of()).stream()
                .filter(name -> scope.cluster().node(name) == null)
                .sorted(NaturalOrder.NAMES)
                .toList();
        if (!unknown.isEmpty()) {
            groups.add(new Rejection(
                    Plain.UNKNOWN_NODE, unknown.size(), unknown.subList(0, Math.min(limit, unknown.size()))));
        }
        groups.sort(COMMONEST_FIRST);
        return groups;
    }

    private List<Node> first(String reason, Verdicts verdicts, int limit) {
        if (rejectedOffShortList && reason.equals(scope.refusalOffShortList().reason())) {
            List<Node> found = new ArrayList<>();
            for (String id : scope.cluster().nodeIds()) {
                Node node = scope.cluster().knownNode(id);
                if (reasonOf(refusal(node)).equals(reason)
                        && found.add(node)
                        && found.size() == Math.min(limit, verdicts.count())) {
                    break;
                }
            }
            return found;
        }
        boolean mismatch = reason.equals(Plain.LABEL_MISMATCH.reason());
        return verdicts.first(
                limit,
                tree -> mismatch ? !scope.matchesBits(tree.allLabels()) : scope.matchesBits(tree.anyLabels()),
                node -> reasonOf(refusal(node)).equals(reason));
    }

    private void judge(NodeClass nodeClass) {
        int matching = scope.hasLabels() ? nodeClass.count(scope::matchesBits) : nodeClass.size();
        if (matching < nodeClass.size()) {
            verdicts(Plain.LABEL_MISMATCH).add(nodeClass, nodeClass.size() - matching);
        }
        if (matching == 0) {
            return;
        }
        ShapeDemand demand = candidates.demand().on(nodeClass.shape());
        Refusal refusal = candidates.assumesIdle() ? demand.never() : demand.classRefusal(nodeClass.first());
        int failing = 0;
        if (refusal == null && !candidates.assumesIdle() && !(demand.isPlain() && demand.hasAmounts(0, 0))) {
            for (int cell = 0; cell < nodeClass.cellCount(); cell++) {
                failing += judge(nodeClass.tree(cell), demand);
            }
        }
        verdicts(refusal).add(nodeClass, matching - failing);
    }

    /** Records the nodes that fail in a class that passes, and says how many they are. */
    private int judge(@Nullable NodeTree tree, ShapeDemand demand) {
        if (tree == null
                || !scope.matchesBits(tree.anyLabels())
                || (demand.isPlain() && demand.hasAmounts(tree.fewestCores(), tree.leastMemoryMib()))) {
            return 0;
        }
        boolean allLackCores = tree.mostCores() < demand.cores();
        boolean allLackMemory = tree.fewestCores() >= demand.cores() && tree.mostMemoryMib() < demand.memoryMib();
        if ((allLackCores || allLackMemory) && scope.matchesBits(tree.allLabels())) {
            verdicts(demand.refusal(tree.node())).add(tree);
            return tree.size();
        }
        Node node = tree.node();
        boolean fails = scope.matchesBits(node.labelBits()) && !demand.fits(node);
        if (fails) {
            verdicts(demand.refusal(node)).add(node);
        }
        return (fails ? 1 : 0) + judge(tree.left(), demand) + judge(tree.right(), demand);
    }

    /** One node's verdict. */
    @Nullable
    Refusal refusal(Node node) {
        return refusal(candidates, node);
    }

    static @Nullable Refusal refusal(FittingNodes candidates, Node node) {
        Refusal outside = candidates.scope().refusal(node);
        return outside != null ? outside : demandRefusal(candidates, node);
    }

    private @Nullable Refusal refusalUnlessExcluded(Node node) {
        Refusal outside = scope.refusalUnlessExcluded(node);
        return outside != null ? outside : demandRefusal(candidates, node);
    }

    private static @Nullable Refusal demandRefusal(FittingNodes candidates, Node node) {
        ShapeDemand demand = candidates.demand().on(node.shape());
        return candidates.assumesIdle() ? demand.never() : demand.refusal(node);
    }

    private Verdicts verdicts(@Nullable Refusal refusal) {
        return byReason.computeIfAbsent(reasonOf(refusal), reason -> new Verdicts());
    }

    private static String reasonOf(@Nullable Refusal refusal) {
        return refusal == null ? FITS : refusal.reason();
    }
}
