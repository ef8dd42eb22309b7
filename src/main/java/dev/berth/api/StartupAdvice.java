package dev.berth.api;

import dev.berth.cluster.InvalidInput;
import dev.berth.store.StoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Tells the operator in plain words, with no stack trace, of a setting, file or database that stopped the start. */
final class StartupAdvice implements FailureAnalyzer {
    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof InvalidInput || cause instanceof StoreException) {
                return new FailureAnalysis(cause.getMessage(), "Put this right, then start Berth again.", cause);
            }
        }
        return null;
    }
}
