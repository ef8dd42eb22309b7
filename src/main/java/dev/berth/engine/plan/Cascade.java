package dev.berth.engine.plan;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Placement;
import dev.berth.cluster.Request;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One quick attempt to settle movers, the largest first. One that finds no place displaces the fewest others, who then
 * look for places in turn. It displaces only those that are smaller or have somewhere to go, so the cascade ends; and
 * where all sizes are nested chunks, it succeeds whenever enough devices are free in all.
 */
final class Cascade {
    /** More than the devices that are released, so that they only break ties. */
    private static final long MOVE_PRICE = 1 << 24;

    private final Predicate<Allocation> movable;
    private final Steps steps;
    private final Queue<Mover> homeless = new PriorityQueue<>(Mover.LARGEST_FIRST);
    private final Set<String> displaced = new HashSet<>();
    private @Nullable Mover firstInTrouble;

    Cascade(Predicate<Allocation> movable, Steps steps) {
        this.movable = movable;
        this.steps = steps;
    }

    /** Settles movers that the arrangement does not hold; absent if one is left over. */
    @Nullable
    Arrangement settle(Arrangement start, Collection<Mover> movers) {
        movers.forEach(mover -> displaced.add(mover.id()));
        homeless.addAll(movers);
        Set<String> given = new HashSet<>(displaced);
        Arrangement arrangement = start;
        while (!homeless.isEmpty()) {
            Mover mover = homeless.remove();
            Placement placement = mover.place(arrangement.cluster(), steps);
            if (placement == null) {
                firstInTrouble = firstInTrouble != null || given.contains(mover.id()) ? firstInTrouble : mover;
                boolean mayGoOn = !steps.areSpent() || arrangement.settled().isEmpty();
                List<Mover> others = mayGoOn ? inTheWayOf(mover, arrangement.cluster()) : List.of();
                arrangement = arrangement.releasing(others);
                placement = mover.place(arrangement.cluster(), steps);
                if (placement == null) {
                    return null;
                }
                others.forEach(other -> displaced.add(other.id()));
                homeless.addAll(others);
            }
            arrangement = arrangement.settling(mover, placement);
        }
        return arrangement;
    }

    /** The first displaced mover that found no free place. Another attempt may do better by leaving it alone. */
    @Nullable
    Mover firstInTrouble() {
        return firstInTrouble;
    }

    private List<Mover> inTheWayOf(Mover mover, Cluster cluster) {
        Request request = mover.request();
        if (request == null) {
            return List.of();
        }
        Map<List<Request>, Boolean> hasPlaceByKind = new HashMap<>();
        Map<String, Boolean> hasPlaceById = new HashMap<>();
        Predicate<Allocation> hasPlace = other -> hasPlaceById.computeIfAbsent(
                other.id(),
                id -> hasPlaceByKind.computeIfAbsent(
                        new Mover(other).kind(), kind -> new Mover(other).place(cluster, steps) != null));
        Predicate<Allocation> displaceable = other -> !displaced.contains(other.id())
                && movable.test(other)
                && (Mover.BY_SIZE.compare(new Mover(other), mover) < 0 || hasPlace.test(other));
        Clearing clearing = new ClearingSearch(
                        Trial.of(new Trial.Subject(cluster, request, steps), cluster),
                        displaceable,
                        other -> MOVE_PRICE * (hasPlace.test(other) ? 1 : 2) + Preemption.devicesOf(other))
                .guess()
                .best();
        return clearing == null
                ? List.of()
                : clearing.released().stream().map(Mover::new).toList();
    }
}
