package dev.berth.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/**
 * Where the ledger stands.
 *
 * @param changedAt when its latest revision was made, which tells that revision from a namesake in another history
 * @param origin the revision at which it was restored from a backup, or 0
 * @param unconfirmed whether it was restored, and nobody has yet confirmed that it is reconciled
 * @param heartbeatAt when a serving replica last looked after the leases
 * @param prunedThrough the log starts after this revision
 * @param historyFrom holdings that ended before this time may be forgotten
 * @param now the database's clock when this was read
 */
public record Head(
        long revision,
        Instant changedAt,
        long origin,
        boolean unconfirmed,
        Instant heartbeatAt,
        long prunedThrough,
        Instant historyFrom,
        Instant now) {

    static Head read(Statements sql, Dialect dialect, boolean lock) throws SQLException {
        // The clock stands outside the subquery so that it is read after the wait for the lock.
        String query = "SELECT revision, changed_at, origin, unconfirmed, heartbeat_at, pruned_through, history_from, "
                + dialect.clock() + " FROM (SELECT * FROM ledger_head WHERE id = 1"
                + (lock ? dialect.lockClause() : "") + ") head";
        return sql.list(query, Head::of).get(0);
    }

    private static Head of(ResultSet row) throws SQLException {
        return new Head(
                row.getLong(1),
                Instant.ofEpochMilli(row.getLong(2)),
                row.getLong(3),
                row.getBoolean(4),
                Instant.ofEpochMilli(row.getLong(5)),
                row.getLong(6),
                Instant.ofEpochMilli(row.getLong(7)),
                Instant.ofEpochMilli(row.getLong(8)));
    }

    /** The head once these entries are logged. */
    Head after(List<Entry> entries) {
        boolean confirmed = entries.stream().anyMatch(Entry.RestoreConfirmed.class::isInstance);
        return new Head(
                revision + entries.size(),
                now,
                origin,
                unconfirmed && !confirmed,
                heartbeatAt,
                prunedThrough,
                historyFrom,
                now);
    }
}
