package dev.berth.cli;

import dev.berth.wire.JobRequest;
import dev.berth.wire.ShareView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The three ways to let a refused job in, the gentlest first: waiting, moving others, preempting others. */
final class Cures {
    private final ApiClient client;
    private final Map<String, JsonNode> answers = new LinkedHashMap<>();
    private final List<String> lines = new ArrayList<>();

    private Cures(ApiClient client) {
        this.client = client;
    }

    static Cures ask(ApiClient client, JobRequest job, @Nullable Integer priority) {
        Cures cures = new Cures(client);
        cures.plan("capacity", "Wait", Map.of("request", job), cures::waiting);
        cures.plan("defragmentation", "Move", Map.of("request", job), cures::moving);
        int rank = Objects.requireNonNullElse(priority, Integer.MAX_VALUE);
        cures.plan("preemption", "Preempt", Map.of("request", job, "priority", rank), cures::preempting);
        return cures;
    }

    /** Each plan, or its refusal, by the name of its route. */
    Map<String, JsonNode> answers() {
        return answers;
    }

    List<String> lines() {
        return lines;
    }

    private void plan(String name, String heading, Object body, Consumer<JsonNode> describe) {
        try {
            JsonNode plan = client.ask("/plans/" + name, body);
            answers.put(name, plan);
            describe.accept(plan);
        } catch (Refused refused) {
            answers.put(name, refused.answer());
            lines.add(heading + ": no plan. " + refused.line());
        }
    }

    private void waiting(JsonNode plan) {
        lines.add("Wait: "
                + (plan.has("earliestStart")
                        ? "it fits by " + plan.path("earliestStart").asString() + " if the holders end as expected"
                        : "no start can be foreseen from the holders' expected ends")
                + "; an idle fleet has room for "
                + Text.count(plan.path("fitsIdle").asLong(), "such job") + ".");
    }

    private void moving(JsonNode plan) {
        lines.add("Move: " + Text.count(plan.path("moves").size(), "move") + " would let it in on "
                + where(plan.path("nodes")) + unproven(plan));
        for (JsonNode move : plan.path("moves")) {
            lines.add("  " + move.path("allocation").asString() + " to " + where(move.path("to")));
        }
    }

    private void preempting(JsonNode plan) {
        lines.add("Preempt: releasing " + Text.count(plan.path("victims").size(), "allocation") + " would let it in on "
                + where(plan.path("nodes")) + unproven(plan));
        plan.path("victims").forEach(victim -> lines.add("  " + victim.asString()));
    }

    private static String unproven(JsonNode plan) {
        return plan.path("minimal").asBoolean(true) ? "" : " (less may do)";
    }

    private static String where(JsonNode nodes) {
        List<ShareView> shares = List.of(Json.as(nodes, ShareView[].class));
        return (Shares.nodes(shares) + " " + Shares.devices(shares)).strip();
    }
}
