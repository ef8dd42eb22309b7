package dev.berth.engine.plan;

import dev.berth.cluster.Allocation;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Placement;
import java.util.List;

/** Allocations whose release lets a job in, the snapshot without them, and where the job goes in it. */
record Clearing(List<Allocation> released, long price, Cluster cluster, Placement placement) {}
