-- One script for SQLite and PostgreSQL; the placeholders are the few words in which they differ.
-- Times are milliseconds since 1970 on the database's clock. A "record" is a versioned value: see RecordWriter.

-- The one row that every write locks.
CREATE TABLE ledger_head (
    id             INTEGER PRIMARY KEY CHECK (id = 1),
    revision       BIGINT  NOT NULL,
    changed_at     BIGINT  NOT NULL,
    -- The revision at which the ledger was restored from a backup, or 0.
    origin         BIGINT  NOT NULL,
    unconfirmed    BOOLEAN NOT NULL,
    -- When a serving replica last looked after the leases.
    heartbeat_at   BIGINT  NOT NULL,
    pruned_through BIGINT  NOT NULL,
    history_from   BIGINT  NOT NULL
);
INSERT INTO ledger_head VALUES (1, 0, 0, 0, FALSE, 0, 0, 0);

CREATE TABLE change_log (
    revision   ${serial} PRIMARY KEY,
    changed_at BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    record     ${bytes} NOT NULL
);

CREATE TABLE node (id ${name} PRIMARY KEY, record ${bytes} NOT NULL);
CREATE TABLE topology (id ${name} PRIMARY KEY, record ${bytes} NOT NULL);
CREATE TABLE tpu_type (id ${name} PRIMARY KEY, record ${bytes} NOT NULL);

-- Keyed by the revision that created it, so that inserts only append. The lease columns override the record.
CREATE TABLE allocation (
    revision  ${serial} PRIMARY KEY,
    id        TEXT NOT NULL,
    lease_end BIGINT,
    expired   BOOLEAN NOT NULL,
    record    ${bytes} NOT NULL
);
CREATE INDEX allocation_running_lease ON allocation (lease_end) WHERE lease_end IS NOT NULL AND NOT expired;

-- Never read by Berth: its key is how the database itself refuses a double-booked device.
CREATE TABLE held_device (
    node       ${name} NOT NULL,
    resource   ${name} NOT NULL,
    device     ${name} NOT NULL,
    allocation BIGINT NOT NULL,
    PRIMARY KEY (node, resource, device)
) ${clustered};

CREATE TABLE released_id (id ${name} PRIMARY KEY, released_at BIGINT NOT NULL) ${clustered};
CREATE INDEX released_id_age ON released_id (released_at);

-- The devices that a released allocation held on one node.
CREATE TABLE past_holding (
    ended_at   BIGINT NOT NULL,
    allocation BIGINT NOT NULL,
    node       ${name} NOT NULL,
    started_at BIGINT NOT NULL,
    record     ${bytes} NOT NULL,
    PRIMARY KEY (ended_at, allocation, node)
) ${clustered};
CREATE INDEX past_holding_node ON past_holding (node, ended_at);
