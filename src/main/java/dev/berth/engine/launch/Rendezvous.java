package dev.berth.engine.launch;

import java.util.Map;

/** Where a job's processes meet, on its first node, and how many they are. */
record Rendezvous(String address, int port, int nodes, int tasks) {
    static String endpoint(String address, int port) {
        boolean ipv6 = address.indexOf(':') != address.lastIndexOf(':');
        return (ipv6 ? "[" + address + "]" : address) + ":" + port;
    }

    void addVariables(Map<String, String> env, int nodeIndex, int tasksOnNode) {
        env.put("MASTER_ADDR", address);
        env.put("MASTER_PORT", Integer.toString(port));
        env.put("WORLD_SIZE", Integer.toString(tasks));
        env.put("LOCAL_WORLD_SIZE", Integer.toString(tasksOnNode));
        env.put("NODE_RANK", Integer.toString(nodeIndex));
        env.put("JAX_COORDINATOR_ADDRESS", endpoint(address, port));

        // The torchrun command ignores the names above; it takes the default of an option from PET_ and its name.
        env.put("PET_MASTER_ADDR", address);
        env.put("PET_MASTER_PORT", Integer.toString(port));
        env.put("PET_NNODES", Integer.toString(nodes));
        env.put("PET_NPROC_PER_NODE", Integer.toString(tasksOnNode));
        env.put("PET_NODE_RANK", Integer.toString(nodeIndex));
    }
}
