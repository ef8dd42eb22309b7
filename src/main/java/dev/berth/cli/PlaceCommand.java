package dev.berth.cli;

import dev.berth.wire.PlacementBody;
import dev.berth.wire.PlacementView;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

@Command(name = "place", description = "Show what a job would get now. It reserves nothing.")
final class PlaceCommand extends PrintingCommand {
    @Mixin
    RequestOptions request = new RequestOptions();

    @Override
    int execute() {
        PlacementBody body = new PlacementBody(request.toJobRequest());
        JsonNode answer = showing("Placing", progress -> server.client().ask("/placements", body));
        print(
                answer,
                PlacementView.class,
                placement -> Shares.table(placement.nodes()).print(out()));
        return Exit.OK.code();
    }
}
