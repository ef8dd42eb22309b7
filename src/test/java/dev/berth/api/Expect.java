package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Client;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Checks on answers that the HTTP tests share. */
final class Expect {
    private Expect() {}

    /** Objects match on the expected keys, where null means absent; arrays match element by element. */
    static void matches(JsonNode expected, JsonNode actual) {
        assertThat(fits(expected, actual))
                .withFailMessage("Expected %s%nbut got  %s", expected, actual)
                .isTrue();
    }

    static void matches(String expected, JsonNode actual) {
        matches(Client.JSON.readTree(expected), actual);
    }

    /** A whole problem document of this status and reason, whose detail holds these words. */
    static void problem(Client.Reply reply, int status, String reason, String words) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        assertThat(reply.revision()).isNotNegative();
        assertThat(reply.json().get("status").asInt()).isEqualTo(status);
        assertThat(reply.json().get("reason").asString()).isEqualTo(reason);
        assertThat(reply.json().get("retryable").isBoolean()).isTrue();
        assertThat(reply.json().get("detail").asString()).contains(words).doesNotContain("dev.berth", "Exception");
    }

    private static boolean fits(JsonNode expected, JsonNode actual) {
        if (expected.isObject()) {
            return actual.isObject()
                    && expected.properties().stream()
                            .allMatch(field -> fits(field.getValue(), actual.path(field.getKey())));
        }
        if (expected.isArray()) {
            return actual.isArray()
                    && expected.size() == actual.size()
                    && IntStream.range(0, expected.size()).allMatch(at -> fits(expected.get(at), actual.get(at)));
        }
        return expected.isNull() ? actual.isMissingNode() : expected.equals(actual);
    }
}
