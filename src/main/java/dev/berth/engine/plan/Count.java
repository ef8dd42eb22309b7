package dev.berth.engine.plan;

/** How many jobs fit: exactly, or at least, where counting stopped at a limit. */
public record Count(int jobs, boolean exact) {
    /** Counting stops here. A job that consumes nothing would fit without end. */
    public static final int MOST = 1_000_000_000;

    static Count of(long jobs, boolean exact) {
        return new Count((int) Math.min(jobs, MOST), exact && jobs < MOST);
    }
}
