package dev.berth.cluster;

import java.util.function.Function;

/** An answer or a refusal. */
public sealed interface Outcome<T> {
    record Granted<T>(T value) implements Outcome<T> {}

    record Refused<T>(Refusal refusal) implements Outcome<T> {}

    static <T> Outcome<T> granted(T value) {
        return new Granted<>(value);
    }

    static <T> Outcome<T> refused(Refusal refusal) {
        return new Refused<>(refusal);
    }

    default boolean isGranted() {
        return this instanceof Granted;
    }

    /** The answer; only for an outcome that is granted. */
    default T value() {
        throw new IllegalStateException("Refused: " + refusal().detail());
    }

    /** The refusal; only for an outcome that is not granted. */
    default Refusal refusal() {
        throw new IllegalStateException("Not refused");
    }

    default <U> Outcome<U> map(Function<? super T, ? extends U> change) {
        return isGranted() ? granted(change.apply(value())) : refused(refusal());
    }

    default <U> Outcome<U> flatMap(Function<? super T, Outcome<U>> next) {
        return isGranted() ? next.apply(value()) : refused(refusal());
    }
}
