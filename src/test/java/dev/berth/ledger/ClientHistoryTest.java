package dev.berth.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ClientHistoryTest {
    private final ClientHistory history = new ClientHistory();

    @Test
    void aDeviceMayPassFromOneAllocationToTheNext() {
        history.add(new ClientHistory.Hold("first", Set.of("a/0"), 1, 2));
        history.add(new ClientHistory.Hold("second", Set.of("a/0"), 3, ClientHistory.KEPT));

        assertThat(history.violations(Map.of("second", Set.of("a/0")))).isEmpty();
    }

    @Test
    void eachKindOfViolationIsFound() {
        history.add(new ClientHistory.Hold("long", Set.of("a/0", "a/1"), 1, 9));
        history.add(new ClientHistory.Hold("short", Set.of("a/1"), 2, 3));
        history.add(new ClientHistory.Hold("kept", Set.of("a/1"), 4, ClientHistory.KEPT));

        assertThat(history.violations(Map.of("short", Set.of("a/1"), "stray", Set.of("a/2"))))
                .containsExactly(
                        "held twice: a/1 by long and short",
                        "back: short was released",
                        "held twice: a/1 by long and kept",
                        "lost: kept was given [a/1] but ends with null",
                        "leaked: stray");
    }
}
