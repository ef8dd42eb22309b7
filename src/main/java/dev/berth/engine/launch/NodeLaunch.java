package dev.berth.engine.launch;

import java.util.List;
import java.util.Map;

/**
 * One node's part of a launch plan.
 *
 * @param devicesByRank for each entry of {@code ranks}, its device indexes by resource name
 * @param env for all of the job's processes on the node
 * @param envByRank for each entry of {@code ranks}, what to lay over {@code env} when starting that rank directly
 */
public record NodeLaunch(
        String node,
        int nodeIndex,
        List<Integer> ranks,
        List<Map<String, List<Integer>>> devicesByRank,
        TreePosition tree,
        Map<String, String> env,
        List<Map<String, String>> envByRank) {}
