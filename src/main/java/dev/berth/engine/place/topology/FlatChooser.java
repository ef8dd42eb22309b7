package dev.berth.engine.place.topology;

import dev.berth.cluster.Node;
import dev.berth.cluster.Outcome;
import dev.berth.cluster.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** With no wiring to respect, the policy alone chooses. Ranks follow the names. */
record FlatChooser(List<Node> required) implements NodeChooser {
    @Override
    public Outcome<List<Node>> choose(Candidates candidates, int min, int max) {
        List<Node> chosen = new ArrayList<>(required);
        Set<Node> taken = new HashSet<>(required);
        for (Iterator<Node> next = candidates.inPreferredOrder(); chosen.size() < max && next.hasNext(); ) {
            Node node = next.next();
            if (!taken.contains(node)) {
                chosen.add(node);
            }
        }
        if (chosen.size() < min) {
            return Outcome.refused(new Refusal.Stated(
                    candidates.assumesIdle() ? Refusal.Kind.NEVER : Refusal.Kind.NOT_NOW,
                    "TOO_FEW_NODES",
                    "The job needs " + min + " nodes and " + chosen.size() + " can take it."));
        }
        chosen.sort(Node.BY_NAME);
        return Outcome.granted(chosen);
    }

    @Override
    public boolean bindsOneNode() {
        return false;
    }

    @Override
    public boolean hasDomains() {
        return false;
    }
}
