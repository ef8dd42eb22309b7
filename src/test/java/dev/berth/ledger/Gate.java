package dev.berth.ledger;

import static org.awaitility.Awaitility.await;

import dev.berth.cluster.Outcome;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Keeps the writer busy, so that the commands which arrive meanwhile wait, in a known order, and form one batch. */
final class Gate implements AutoCloseable {
    private final CompletableFuture<Void> open = new CompletableFuture<>();
    private final ExecutorService callers = Executors.newCachedThreadPool();

    Gate(Ledger ledger) {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        callers.execute(() -> ledger.submit(draft -> {
            entered.complete(null);
            open.join();
            return Outcome.granted(true);
        }));
        entered.join();
    }

    /** Returns once the call waits for the writer. */
    <T> CompletableFuture<T> queue(Supplier<T> call) {
        CompletableFuture<Thread> caller = new CompletableFuture<>();
        CompletableFuture<T> answer = CompletableFuture.supplyAsync(
                () -> {
                    caller.complete(Thread.currentThread());
                    return call.get();
                },
                callers);
        await().pollInterval(Duration.ofMillis(2))
                .until(() -> answer.isDone() || caller.join().getState() == Thread.State.TIMED_WAITING);
        return answer;
    }

    void open() {
        open.complete(null);
    }

    @Override
    public void close() {
        open();
        callers.shutdown();
    }
}
