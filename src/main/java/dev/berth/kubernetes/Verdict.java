package dev.berth.kubernetes;

import dev.berth.cluster.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The offered nodes, sorted into those that will do, those that might later, and those that never will. */
record Verdict(List<String> feasible, Map<String, String> failed, Map<String, String> unresolvable) {
    static Verdict passing(Collection<String> nodes) {
        return new Verdict(new ArrayList<>(nodes), new HashMap<>(), new HashMap<>());
    }

    static Verdict refusing(Collection<String> nodes, Refusal refusal) {
        Verdict verdict = passing(List.of());
        verdict.refuse(nodes, refusal);
        return verdict;
    }

    void refuse(Collection<String> nodes, Refusal refusal) {
        String words = Words.of(refusal);
        nodes.forEach(node -> (refusal.retryable() ? failed : unresolvable).put(node, words));
    }
}
