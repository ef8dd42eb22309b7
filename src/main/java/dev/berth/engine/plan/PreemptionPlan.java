package dev.berth.engine.plan;

import dev.berth.cluster.Placement;
import java.util.List;

/**
 * Whom to release, and what the job then gets.
 *
 * @param victims allocation ids, ascending; empty if the job fits already
 * @param minimal whether it is proven that no plan is cheaper
 */
public record PreemptionPlan(List<String> victims, Placement placement, boolean minimal) {}
