/** The service layer: the current snapshot, the one writer, leases, and following other replicas. */
@NullMarked
package dev.berth.ledger;

import org.jspecify.annotations.NullMarked;
