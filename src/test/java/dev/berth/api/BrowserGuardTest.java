package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.nullValue;

import dev.berth.Client;
import dev.berth.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With no credentials configured, only these checks stand between a web page and the ledger. */
class BrowserGuardTest {
    private final TestServer server = TestServer.emptied();
    private final Client berth = server.client();

    @ParameterizedTest
    @ValueSource(strings = {"https://other.example", "http://127.0.0.1:1", "null"})
    void aPageOfAnotherOriginIsRefused(String origin) {
        berth.given()
                .header("Origin", origin)
                .body("{}")
                .put("/nodes/a")
                .then()
                .statusCode(403)
                .body("reason", equalTo("FOREIGN_ORIGIN"));
        berth.given()
                .header("Origin", origin)
                .header("Access-Control-Request-Method", "PUT")
                .options("/nodes/a")
                .then()
                .statusCode(403)
                .header("Access-Control-Allow-Origin", nullValue());

        assertThat(berth.list("/nodes")).isEmpty();
    }

    @Test
    void theServersOwnPageIsLetInButCannotBeFramed() {
        berth.given()
                .header("Origin", server.url())
                .body("{}")
                .put("/nodes/a")
                .then()
                .statusCode(201)
                .header("X-Frame-Options", "DENY");
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:8080, 200",
        "LOCALHOST, 200",
        "[::1]:8080, 200",
        "rebound.example, 403",
        "127.0.0.1.rebound.example, 403"
    })
    void onlyHostNamesThatCannotBeReboundAreServed(String host, int status) {
        berth.given()
                .header("Host", host)
                .header("Origin", "http://" + host)
                .get("/nodes")
                .then()
                .statusCode(status);
    }

    @Test
    void anOperatorCanListFurtherHostNames() {
        try (TestServer named = TestServer.start("--berth.security.allowed-hosts=berth,berth.example")) {
            named.client()
                    .given()
                    .header("Host", "berth.example:8080")
                    .get("/nodes")
                    .then()
                    .statusCode(200);
            named.client()
                    .given()
                    .header("Host", "other.example")
                    .get("/nodes")
                    .then()
                    .statusCode(403)
                    .body("reason", equalTo("FOREIGN_HOST"));
        }
    }
}
