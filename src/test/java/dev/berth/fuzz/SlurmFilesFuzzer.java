package dev.berth.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cluster.Change;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.InventoryImport;
import dev.berth.cluster.NodeFacts;
import dev.berth.inventory.slurm.SlurmImport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Slurm's files are refused with a file and a line, or give values that a snapshot takes. The input is the texts of
 * {@link #NAMES}, in that order, with a ~ between them.
 */
public final class SlurmFilesFuzzer {
    private static final List<String> NAMES =
            List.of("slurm.conf", "gres.conf", "topology.conf", "topology.yaml", "tpu.yaml", "more.conf");
    private static final String PLACE = "\\w+\\.(conf|yaml) line \\d+: ";
    private static final int NODES_APPLIED = 16;

    private SlurmFilesFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String[] texts = new String(input, UTF_8).split("~", NAMES.size());
        Map<String, String> files = new HashMap<>();
        for (int i = 0; i < texts.length; i++) {
            if (i == 0 || !texts[i].isEmpty()) {
                files.put(NAMES.get(i), texts[i]);
            }
        }
        InventoryImport inventory;
        try {
            inventory = SlurmImport.read(files);
        } catch (InvalidInput refused) {
            assertThat(refused.getMessage()).containsPattern("^" + PLACE + "(?!" + PLACE + ")");
            return;
        }
        List<Change> changes = new ArrayList<>();
        inventory.nodes().stream()
                .limit(NODES_APPLIED)
                .forEach(node -> changes.add(new Change.NodeStored(
                        NodeFacts.of(node.id(), node.spec()).withDrainReason(node.initialDrainReason()))));
        inventory.topologies().forEach(topology -> changes.add(new Change.TopologyStored(topology)));
        assertThat(Cluster.EMPTY.apply(changes, 1).nodeCount())
                .isEqualTo(Math.min(NODES_APPLIED, inventory.nodes().size()));
    }
}
