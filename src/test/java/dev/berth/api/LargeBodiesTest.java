package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.Client;
import dev.berth.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LargeBodiesTest {
    private static final String PADDING = " ".repeat(1_100_000);

    private static TestServer server;

    @BeforeAll
    static void start() {
        server = TestServer.start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aPinnedJobOfTenThousandNodesFitsEvenWhenIndented() {
        server.client().must("POST", "/inventory", """
                {"nodes": [{"names": "gpu-node-[00001-10000]", "coresPerSocket": 96, "memoryMib": 1048576,
                            "resources": [{"name": "gpu", "count": 8}]}]}""");
        List<?> gpus = List.of(Map.of("name", "gpu", "devices", List.of(0, 1, 2, 3, 4, 5, 6, 7)));
        List<?> pins = IntStream.rangeClosed(1, 10_000)
                .mapToObj(n -> Map.of(
                        "node", "gpu-node-%05d".formatted(n), "cpus", "0-95", "memoryMib", 1048576, "resources", gpus))
                .toList();
        String body = Client.JSON.writerWithDefaultPrettyPrinter().writeValueAsString(Map.of("pinned", pins));

        assertThat(server.client()
                        .must("PUT", "/allocations/wide", body)
                        .get("nodes")
                        .size())
                .isEqualTo(10_000);
    }

    @Test
    void whileFourLargeBodiesAreUnderWayAFifthIsToldToRetryAndSmallOnesAreServed() throws IOException {
        Client berth = server.client();
        List<Socket> stalled = new ArrayList<>();
        try {
            for (int upload = 0; upload < 4; upload++) {
                stalled.add(new Socket(InetAddress.getLoopbackAddress(), server.port()));
                String head =
                        "PUT /nodes/slow HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2000000\r\n\r\n";
                stalled.get(upload).getOutputStream().write((head + "{" + PADDING).getBytes(StandardCharsets.UTF_8));
            }
            Client.Reply fifth = await().atMost(Duration.ofSeconds(15))
                    .until(
                            () -> berth.call("PUT", "/nodes/large", "{" + PADDING + "}"),
                            reply -> reply.status() >= 300);

            Expect.problem(fifth, 503, "OVERLOADED", "1 MiB");
            berth.must("PUT", "/nodes/small", "{}");
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        berth.must("PUT", "/nodes/large", "{" + PADDING + "}");
    }
}
