package dev.berth.cluster;

import java.util.List;
import java.util.Map;

/**
 * One node's part of a placement.
 *
 * @param cpus empty where the job asked for none or the node counts none
 * @param memoryMib 0 in the same cases
 */
public record Share(
        String node,
        int tasks,
        boolean exclusive,
        CpuSet cpus,
        long memoryMib,
        List<Grant> resources,
        Map<String, String> env) {

    public Share {
        resources = List.copyOf(resources);
        env = Map.copyOf(env);
    }

    public Share withResources(List<Grant> grants) {
        return new Share(node, tasks, exclusive, cpus, memoryMib, grants, env);
    }

    /** How many devices it holds, count-only resources aside. */
    public int deviceCount() {
        int count = 0;
        for (Grant grant : resources) {
            count += grant.devices().size();
        }
        return count;
    }
}
