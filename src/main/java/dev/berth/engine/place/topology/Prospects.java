package dev.berth.engine.place.topology;

import dev.berth.cluster.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rings, toruses or cubes whose cost is known only from their nodes. They are looked into in order of a lower bound. */
final class Prospects {
    private record Prospect(
            Cost cost,
            int order,
            Supplier<@Nullable Pick> look,
            @Nullable Pick found) {}

    private final Vacancies vacancies;
    private final PriorityQueue<Prospect> queue =
            new PriorityQueue<>(Comparator.comparing(Prospect::cost).thenComparingInt(Prospect::order));

    Prospects(Vacancies vacancies) {
        this.vacancies = vacancies;
    }

    void add(Cost bound, Supplier<@Nullable Pick> look) {
        queue.add(new Prospect(bound, queue.size(), look, null));
    }

    /** Up to so many, the cheapest first. The policy decides between a few that tie. */
    List<Pick> cheapest(int wanted) {
        List<Pick> picks = new ArrayList<>();
        while (!queue.isEmpty() && wanted > 0 && (picks.size() < wanted || isTieWorthALook(picks, wanted))) {
            Prospect next = queue.remove();
            if (next.found != null) {
                picks.add(next.found);
                continue;
            }
            Pick found = next.look.get();
            if (found != null) {
                queue.add(new Prospect(found.cost(), next.order, next.look, found));
            }
        }
        if (picks.size() > wanted) {
            Comparator<Node> preference = vacancies.preference();
            picks.sort(Comparator.comparing(Pick::cost)
                    .thenComparing(pick -> Collections.min(pick.nodes(), preference), preference));
        }
        return picks.subList(0, Math.min(wanted, picks.size()));
    }

    private boolean isTieWorthALook(List<Pick> picks, int wanted) {
        Cost last = picks.get(wanted - 1).cost();
        return queue.element().cost.equals(last)
                && (picks.size() - wanted + 2L) * last.free() <= Vacancies.TIE_BREAK_NODES;
    }
}
