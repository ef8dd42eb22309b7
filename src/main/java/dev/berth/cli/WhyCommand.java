package dev.berth.cli;

import dev.berth.wire.JobRequest;
import dev.berth.wire.PlacementBody;
import dev.berth.wire.PlacementView;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "why", description = "Say why a job does not fit, and what would let it in. It changes nothing.")
final class WhyCommand extends PrintingCommand {
    @Mixin
    RequestOptions request = new RequestOptions();

    @Option(
            names = "--priority",
            paramLabel = "NUMBER",
            description = "The job's priority, for preemption. Default: above all others.")
    @Nullable
    Integer priority;

    @Override
    int execute() {
        JobRequest job = request.toJobRequest();
        JsonNode placement;
        try {
            placement = showing("Placing", progress -> server.client().ask("/placements", new PlacementBody(job)));
        } catch (Refused refused) {
            if (refused.exit() != Exit.NOT_NOW && refused.exit() != Exit.NEVER) {
                throw refused;
            }
            explain(job, refused);
            return refused.exit().code();
        }
        if (json) {
            out().println(Json.pretty(Map.of("placement", placement)));
        } else {
            say("It fits now:");
            Shares.table(Json.as(placement, PlacementView.class).nodes()).print(out());
        }
        return Exit.OK.code();
    }

    private void explain(JobRequest job, Refused refused) {
        boolean curable = refused.exit() == Exit.NOT_NOW;
        if (!json) {
            say((curable ? "Not now: " : "Never, on this fleet: ") + refused.line());
            refused.printGroups(out());
        }
        Cures cures = curable ? showing("Planning", progress -> Cures.ask(server.client(), job, priority)) : null;
        if (json) {
            var whole = Json.MAPPER.createObjectNode().set("refusal", refused.answer());
            out().println(Json.pretty(cures == null ? whole : whole.setAll(cures.answers())));
        } else if (cures != null) {
            say("");
            cures.lines().forEach(this::say);
        }
    }
}
