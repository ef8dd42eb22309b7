package dev.berth.cluster;

/** Thrown by a value that refuses to exist. The message is for the user, and names the field and the rule. */
public final class InvalidInput extends RuntimeException {
    private final Refusal refusal;

    public InvalidInput(String detail) {
        this("MALFORMED", detail);
    }

    public InvalidInput(String reason, String detail) {
        this(new Refusal.Stated(Refusal.Kind.MALFORMED, reason, detail));
    }

    private InvalidInput(Refusal refusal) {
        super(refusal.detail());
        this.refusal = refusal;
    }

    public static InvalidInput overLimit(String detail) {
        return new InvalidInput(new Refusal.Stated(Refusal.Kind.TOO_LARGE, "OVER_LIMIT", detail));
    }

    public Refusal refusal() {
        return refusal;
    }

    /** The same fault, said to be at a place such as {@code "gres.conf line 3"} or {@code "nodes[2]"}. */
    public InvalidInput at(String place) {
        return new InvalidInput(new Refusal.Stated(refusal.kind(), refusal.reason(), place + ": " + refusal.detail()));
    }
}
