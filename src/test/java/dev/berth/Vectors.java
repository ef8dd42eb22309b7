package dev.berth;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The answers recorded from Slurm, one case a line. */
public final class Vectors {
    private Vectors() {}

    public static List<JsonNode> read(String name) {
        List<JsonNode> cases = JsonMapper.shared()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(Vectors.class.getResourceAsStream("/vectors/" + name + ".jsonl"))
                .readAll();
        if (cases.isEmpty()) {
            throw new IllegalStateException("No cases in " + name);
        }
        return cases;
    }
}
