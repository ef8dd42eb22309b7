package dev.berth.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.nullValue;

import dev.berth.Client;
import dev.berth.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AllocationStoryTest {
    private static final String FOUR = """
            {"request": {"resources": [{"name": "gpu", "perNode": 4}]}}""";

    private final Client berth = TestServer.emptied().client();

    @BeforeEach
    void declareTwoNodesOfFourGpus() {
        berth.must("POST", "/inventory", """
                {"nodes": [{"names": "a,b+1", "coresPerSocket": 8, "resources": [{"name": "gpu", "count": 4, "chunkSizes": [1, 2, 4]}]}]}""");
    }

    @Test
    void aRepeatedPutGetsTheSamePlacementAndAnotherBodyAConflict() {
        Client.Reply first = berth.call("PUT", "/allocations/retried", FOUR);
        Client.Reply again = berth.call("PUT", "/allocations/retried", """
                {"request": {"exclusive": false, "resources": [{"perNode": 4, "name": "GPU"}]}, "owner": null}""");

        assertThat(List.of(first.status(), again.status())).containsExactly(201, 200);
        assertThat(again.json()).isEqualTo(first.json()).isEqualTo(berth.must("GET", "/allocations/retried"));
        assertThat(first.json().get("revision").asLong()).isEqualTo(first.revision());
        Expect.problem(
                berth.call("PUT", "/allocations/retried", FOUR.replace('4', '2')), 409, "ALLOCATION_EXISTS", "retried");
    }

    @Test
    void aShortAnswerComesWholeWithItsLength() {
        Client.Reply made = berth.call("PUT", "/allocations/whole", FOUR);

        assertThat(made.header("Content-Length")).isEqualTo("" + made.text().length());
        assertThat(made.header("Transfer-Encoding")).isNull();
    }

    @Test
    void aPutThatItsOwnDeleteOvertookHoldsNothing() {
        berth.given().delete("/allocations/overtaken").then().statusCode(204);

        Expect.problem(berth.call("PUT", "/allocations/overtaken", FOUR), 409, "ALLOCATION_RELEASED", "overtaken");
    }

    @Test
    void aRefusalSaysWhetherWaitingCanHelpAndWhichNodesStoodInTheWay() {
        berth.must("PUT", "/allocations/scattered", """
                {"pinned": [{"node": "a", "resources": [{"name": "gpu", "devices": [1]}]},
                            {"node": "b+1", "resources": [{"name": "gpu", "devices": [2]}]}]}""");

        berth.given()
                .body(FOUR)
                .post("/placements")
                .then()
                .statusCode(409)
                .contentType("application/problem+json")
                .body(
                        "retryable",
                        equalTo(true),
                        "rejected[0].reason",
                        equalTo("NO_FREE_CHUNK"),
                        "rejected[0].nodes",
                        contains("a", "b+1"));
        berth.given()
                .body(FOUR.replace('4', '3'))
                .post("/placements")
                .then()
                .statusCode(422)
                .body("retryable", equalTo(false), "rejected[0].reason", equalTo("NOT_A_CHUNK_SIZE"));
    }

    @Test
    void aFiltersLimitCapsItsListsButNotItsCounts() {
        Expect.matches("""
                {"feasibleCount": 2, "feasible": [{"node": "a", "largestFreeChunk": 4}],
                 "rejected": [{"reason": "UNKNOWN_NODE", "retryable": true, "count": 3, "nodes": ["x1"]}]}""", berth.must("POST", "/chunks/filter", """
                        {"request": {"resources": [{"name": "gpu", "perNode": 2}]}, "nodes": ["a,b+1", "x[1-3]"], "limit": 1}"""));
    }

    @Test
    void anAllocationKeepsAFailedDeviceAndShowsAsDegraded() {
        berth.given()
                .body(FOUR)
                .put("/allocations/unlucky")
                .then()
                .body("degraded", equalTo(false), "nodes[0].node", equalTo("a"));
        berth.must("PUT", "/nodes/a/devices/gpu/2/health", "{\"healthy\": false}");

        berth.given()
                .get("/allocations/unlucky")
                .then()
                .body("degraded", equalTo(true), "nodes[0].resources[0].devices", contains(0, 1, 2, 3));
    }

    @Test
    void anAllocationShowsTheRequestThatMadeIt() {
        String claim = """
                {"owner": "team a", "priority": -3, "movable": true, "leaseSeconds": 600, "onExpiry": "release",
                 "request": {"resources": [{"name": "gpu", "perTask": 1}], "maxNodes": 1, "tasks": 2, "cpusPerTask": 2, "policy": "spread",
                             "excludedNodes": ["x[1-9]"], "expectedEnd": "2040-01-31T18:00:00Z"}}""";

        Expect.matches(claim, berth.must("PUT", "/allocations/echoed", claim));
    }

    @Test
    void aLeaseThatRanOutIsListedAsExpiredUntilItIsRenewed() {
        berth.must("PUT", "/allocations/lasting", FOUR);
        berth.must("PUT", "/allocations/brief", """
                {"request": {}, "leaseSeconds": 1}""");

        await().atMost(Duration.ofSeconds(30))
                .until(() -> ids("/allocations?state=expired").equals(List.of("brief")));
        assertThat(ids("/allocations?state=active")).containsExactly("lasting");
        berth.given().post("/allocations/brief/renew").then().statusCode(200).body("state", equalTo("active"));
    }

    @Test
    void aLaunchPlanGivesEachRankItsOwnDevices() {
        berth.must("PUT", "/allocations/training", """
                {"request": {"resources": [{"name": "gpu", "perTask": 2}], "minNodes": 2, "tasksPerNode": 2}}""");

        Expect.matches("""
                {"tasks": 4, "nodes": [
                  {"node": "a", "ranks": [0, 2], "devicesByRank": [{"gpu": [0, 1]}, {"gpu": [2, 3]}], "tree": {"parentIndex": -1},
                   "env": {"MASTER_ADDR": "a", "MASTER_PORT": "4000", "NODE_RANK": "0"}},
                  {"node": "b+1", "ranks": [1, 3], "envByRank": [{"RANK": "1"}, {"RANK": "3"}]}]}""", berth.must("GET", "/allocations/training/launch-plan?distribution=cyclic&port=4000"));
    }

    @Test
    void pagesFollowOneAnotherWhateverTheIdsHold() {
        List<String> all = List.of("p+1", "p+2", "p-3", "p:4", "p:5+x");
        all.forEach(id -> berth.must(
                "PUT",
                "/allocations/" + id,
                Map.of(
                        "pinned",
                        List.of(Map.of("node", id.contains("+") ? "b+1" : "a")),
                        "owner",
                        id.contains(":") ? "colon" : "other")));

        assertThat(ids("/allocations?limit=1")).isEqualTo(all);
        assertThat(ids("/allocations?limit=1&node=b%2B1")).containsExactly("p+1", "p+2", "p:5+x");
        assertThat(ids("/allocations?limit=1&node=b+1&owner=colon")).containsExactly("p:5+x");
        assertThat(ids("/allocations?node=&owner=&state=")).isEqualTo(all);
        assertThat(ids("/allocations?node=nowhere")).isEmpty();
        berth.given().get("/allocations?limit=5").then().body("items", hasSize(5), "next", nullValue());
        berth.given().get("/allocations/p%3A5%2Bx").then().body("id", equalTo("p:5+x"));
    }

    @Test
    void aReadAtTheRevisionOfAWriteSeesItAndOneAheadOfTheLedgerIsRefused() {
        long written = berth.call("PUT", "/allocations/seen", FOUR).revision();

        berth.given()
                .get("/allocations/seen?minRevision=" + written)
                .then()
                .statusCode(200)
                .header("Berth-Revision", "" + written);
        berth.given()
                .get("/nodes?minRevision=" + (written + 1_000))
                .then()
                .statusCode(503)
                .header("Retry-After", "1")
                .body("retryable", equalTo(true));
    }

    @Test
    void aTreeLevelMayBeWrittenAsANumberOrAsText() {
        berth.must("PUT", "/topologies/main", """
                {"default": true, "tree": {"switches": [{"name": "s0", "nodes": "a,b+1"}]}}""");

        for (String level : List.of("0", "\"0\"")) {
            berth.given()
                    .body("{\"request\": {\"minNodes\": 2, \"within\": " + level + "}}")
                    .post("/placements")
                    .then()
                    .body("nodes", hasSize(2));
        }
    }

    private List<String> ids(String path) {
        return berth.list(path).stream().map(item -> item.get("id").asString()).toList();
    }
}
