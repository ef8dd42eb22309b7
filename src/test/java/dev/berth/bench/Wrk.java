package dev.berth.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Puts a list of requests to a server on loopback, over and over, with wrk. */
final class Wrk {
    private static final String SCRIPT = "src/test/resources/bench/requests.lua";
    private static final long IDS_PER_RUN = 10_000_000;

    /** See requests.lua for NEW and OLD in a path. */
    record Call(String method, String path, String body) {}

    /** What one run measured; {@code refused} is the share of answers with a status of 400 or more. */
    record Result(double perSecond, double p50Millis, double p99Millis, double refused) {
        static Result median(List<Result> runs) {
            return runs.stream()
                    .sorted(Comparator.comparingDouble(Result::perSecond))
                    .toList()
                    .get(runs.size() / 2);
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%,9.1f/s  p50 %7.2f ms  p99 %7.2f ms  refused %3.0f%%",
                    perSecond,
                    p50Millis,
                    p99Millis,
                    100 * refused);
        }
    }

    private final Path scratch;
    private final String url;
    private final int connections;
    private final List<String> headers;
    private long firstId;

    Wrk(Path scratch, int port, int connections, String... headers) {
        this.scratch = scratch;
        this.url = "http://127.0.0.1:" + port;
        this.connections = connections;
        this.headers = List.of(headers);
    }

    Result run(List<Call> calls, int seconds) throws IOException {
        Path file = scratch.resolve("requests.tsv");
        Files.write(
                file,
                calls.stream()
                        .map(call -> call.method + "\t" + call.path + "\t" + call.body)
                        .toList());
        firstId += IDS_PER_RUN;
        List<String> command =
                new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d" + seconds, "--timeout", "30"));
        headers.forEach(header -> command.addAll(List.of("-H", header)));
        command.addAll(List.of(
                "-s", SCRIPT, url, "--", file.toString(), Long.toString(firstId), Integer.toString(4 * connections)));
        Process wrk = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(wrk.getInputStream().readAllBytes(), UTF_8);
        String[] result =
                output.substring(Math.max(0, output.indexOf("RESULT"))).strip().split(" ", -1);
        if (!result[0].equals("RESULT") || !result[5].equals("0")) {
            throw new IllegalStateException("wrk failed or lost connections:\n" + output);
        }
        return new Result(
                Double.parseDouble(result[1]),
                Double.parseDouble(result[2]),
                Double.parseDouble(result[3]),
                Double.parseDouble(result[4]));
    }
}
