package dev.berth.kubernetes;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.Outcome;
import dev.berth.ledger.Ledger;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pass that brings the ledger in line with the cluster. It compares states and ignores events, so the first pass
 * after an outage is like any other.
 */
final class Reconciler {
    private final Ledger ledger;
    private final Watched watched;
    private final boolean shadow;
    private final Reservations reservations;
    private final Gangs gangs;
    private final GangSweep gangSweep;
    private final NodeSweep nodes;
    private final NodeTopologies topologies;
    private final Sightings sightings;
    private final Reminders reminders;
    private volatile boolean caughtUp;

    Reconciler(
            Ledger ledger, ApiServer api, Watched watched, KubernetesSettings settings, boolean shadow, Clock clock) {
        this.ledger = ledger;
        this.watched = watched;
        this.shadow = shadow;
        reservations = new Reservations(ledger, api, watched, settings.requestTimeout(), clock);
        gangs = new Gangs(ledger, watched, settings.gangTimeout());
        gangSweep = new GangSweep(ledger, api, watched);
        nodes = new NodeSweep(ledger, api, watched, shadow);
        topologies = new NodeTopologies(ledger, settings.topologyLabels());
        sightings = new Sightings(ledger, api, shadow);
        reminders = new Reminders(api, clock);
    }

    Reservations reservations() {
        return reservations;
    }

    Gangs gangs() {
        return gangs;
    }

    /** Whether the inventory has been brought up to date since the start, foreign pods included. */
    boolean hasCaughtUp() {
        return caughtUp;
    }

    /** Answers with the first thing that could not be done, if any. */
    @Nullable
    String pass() {
        // The pods are read first: whichever of them Berth has bound is then in the snapshot.
        List<KubePod> pods = watched.pods();
        Outcome<Cluster> latest = ledger.latest();
        if (!latest.isGranted()) {
            return latest.refusal().detail();
        }
        Cluster cluster = latest.value();
        List<KubePod> unaccounted = pods.stream()
                .filter(pod -> pod.holdsDevices() && !Ids.accountFor(cluster, pod))
                .toList();
        Chores chores = new Chores();
        nodes.sweep(cluster, unaccounted, chores);
        boolean nodesAreCurrent = chores.firstFailure() == null;
        topologies.sweep(ledger.snapshot(), chores);
        reservations.sweep(cluster, chores);
        gangSweep.sweep(cluster, chores);
        sightings.sweep(ledger.snapshot(), unaccounted, chores);
        if (nodesAreCurrent) {
            caughtUp = true;
        }
        if (!shadow) {
            gangs.forgetDeparted(chores);
            reminders.sweep(ledger.snapshot(), pods, chores);
        }
        return chores.firstFailure();
    }
}
