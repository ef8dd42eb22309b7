package dev.berth.store;

import java.time.Instant;

/**
 * An entry as it stands in the log.
 *
 * @param kind its stored name, such as {@code allocation.created}
 * @param subject the id of what it is about; empty for the ledger itself
 */
public record Logged(long revision, Instant at, String kind, String subject, Entry entry) {}
