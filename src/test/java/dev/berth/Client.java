package dev.berth;

import io.restassured.RestAssured;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** Calls a running Berth. It is safe to share among threads. */
public final class Client {
    public static final JsonMapper JSON = JsonMapper.shared();

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final String url;
    private final String token;

    /** An answer of any status. */
    public record Reply(int status, java.net.http.HttpHeaders headers, String text) {
        public JsonNode json() {
            return text.isEmpty() ? MissingNode.getInstance() : JSON.readTree(text);
        }

        public String header(String name) {
            return headers.firstValue(name).orElse(null);
        }

        public long revision() {
            return Long.parseLong(header("Berth-Revision"));
        }
    }

    public Client(String url) {
        this(url, null);
    }

    private Client(String url, String token) {
        this.url = url;
        this.token = token;
    }

    public Client withToken(String bearer) {
        return new Client(url, bearer);
    }

    /** The start of a REST Assured call with a JSON body. The path is sent as it is written. */
    public RequestSpecification given() {
        RequestSpecification call =
                RestAssured.given().baseUri(url).urlEncodingEnabled(false).contentType("application/json");
        return token == null ? call : call.header("Authorization", "Bearer " + token);
    }

    public Reply call(String method, String path) {
        return call(method, path, null);
    }

    /** A text body is sent as it is, and any other object as JSON. A lost connection is an unchecked exception. */
    public Reply call(String method, String path, Object body) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).timeout(TIMEOUT);
        if (body == null) {
            request.method(method, HttpRequest.BodyPublishers.noBody());
        } else {
            String text = body instanceof String literal ? literal : JSON.writeValueAsString(body);
            request.header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(text));
        }
        return send(request);
    }

    public Reply send(HttpRequest.Builder request) {
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        try {
            HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Reply(response.statusCode(), response.headers(), response.body());
        } catch (IOException lost) {
            throw new UncheckedIOException(lost);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interrupted);
        }
    }

    public JsonNode must(String method, String path) {
        return must(method, path, null);
    }

    /** The answer of a call that has to succeed. */
    public JsonNode must(String method, String path, Object body) {
        Reply reply = call(method, path, body);
        if (reply.status() >= 300) {
            throw new AssertionError(method + " " + path + " gave " + reply.status() + ": " + reply.text());
        }
        return reply.json();
    }

    /** Every item of a paged list. */
    public List<JsonNode> list(String path) {
        List<JsonNode> items = new ArrayList<>();
        JsonNode page = must("GET", path);
        page.get("items").forEach(items::add);
        while (page.has("next")) {
            page = must(
                    "GET",
                    path + (path.contains("?") ? "&" : "?") + "after="
                            + page.get("next").asString());
            page.get("items").forEach(items::add);
        }
        return items;
    }
}
