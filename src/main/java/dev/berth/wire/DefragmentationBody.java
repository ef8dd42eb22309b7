package dev.berth.wire;

import dev.berth.cluster.HostList;
import dev.berth.cluster.Require;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(
        name = "DefragmentationQuery",
        description = "Which moves would let this job in, or empty these nodes?",
        example = """
        {"request": {"resources": [{"name": "gpu", "perNode": 8}]}}""")
public record DefragmentationBody(
        @Nullable JobRequest request,

        @Schema(description = "In place of request: the nodes to empty, as names or host-list expressions.") @Nullable
        List<String> nodes) {

    public DefragmentationBody {
        Require.that(
                (request == null) != Fields.list(nodes).isEmpty(),
                "Give either request or nodes, with at least one node.");
    }

    public List<String> toNames() {
        return Fields.at("nodes", () -> HostList.expand(Fields.list(nodes)));
    }
}
