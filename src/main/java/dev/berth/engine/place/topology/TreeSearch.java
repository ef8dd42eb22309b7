package dev.berth.engine.place.topology;

import static dev.berth.engine.place.topology.Shortfall.count;

import dev.berth.cluster.Outcome;
import dev.berth.cluster.topology.Domain;
import dev.berth.cluster.topology.Wiring;
import dev.berth.engine.place.topology.Shortfall.Rule;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All nodes under one switch or label domain: the least weight, then the lowest level, then the fewest leaves. */
final class TreeSearch implements Search {
    private final Reach reach;

    TreeSearch(Reach reach) {
        this.reach = reach;
    }

    @Override
    public Outcome<Pick> run(Vacancies vacancies, int min, int max) {
        Pick pick = min == max ? cheapest(vacancies, min) : null;
        if (pick != null) {
            return Outcome.granted(pick);
        }
        Domain roomiest = roomiest(vacancies);
        if (roomiest == null) {
            return vacancies.requiredCount() > 0
                    ? vacancies.refuse(
                            Rule.REQUIRED_NODES_APART,
                            () -> "its required nodes " + reach.phrase() + ", and they are not")
                    : vacancies.refuse(
                            Rule.TOO_FEW_IN_DOMAIN, () -> count(min, "node") + " " + reach.phrase() + "; no node is");
        }
        int most = Math.min(max, vacancies.tally().size(roomiest.leaves()));
        if (most >= min) {
            return Outcome.granted(Objects.requireNonNull(cheapest(vacancies, most)));
        }
        Supplier<String> has = vacancies.describe(roomiest.leaves());
        String best = vacancies.requiredCount() > 0 ? "; the best with its required nodes, " : "; the best, ";
        return vacancies.refuse(
                Rule.TOO_FEW_IN_DOMAIN,
                () -> count(min, "node") + " " + reach.phrase() + best + roomiest.name() + ", has " + has.get());
    }

    private @Nullable Pick cheapest(Vacancies vacancies, int count) {
        Fill fill = new Fill(vacancies, count);
        Contest contest = new Contest(vacancies, count);
        for (Wiring.Level level : vacancies.wiring().levels()) {
            // Only less weight can make up for a higher level.
            if (level.number() > reach.topLevel() || contest.hasLeastWeight()) {
                break;
            }
            if (level.capacity() >= count) {
                for (Domain domain : level.domains()) {
                    if (reach.admits(vacancies, domain)) {
                        contest.enter(fill, level.number(), domain.leaves());
                    }
                }
            }
        }
        return contest.winner();
    }

    /** Of those that tie, one of the highest level, which is the one that a reader expects to hear of. */
    private @Nullable Domain roomiest(Vacancies vacancies) {
        Domain roomiest = null;
        int most = -1;
        var levels = vacancies.wiring().levels();
        for (int at = levels.size() - 1; at >= 0; at--) {
            if (levels.get(at).number() > reach.topLevel() || levels.get(at).capacity() <= most) {
                continue;
            }
            for (Domain domain : levels.get(at).domains()) {
                int free = vacancies.tally().size(domain.leaves());
                if (free > most && vacancies.holdsAllRequired(domain.leaves()) && reach.admits(vacancies, domain)) {
                    most = free;
                    roomiest = domain;
                }
            }
        }
        return roomiest;
    }
}
