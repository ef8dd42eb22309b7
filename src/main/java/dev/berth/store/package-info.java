/** The ledger's SQL, its migrations and its stored formats, the same on SQLite and PostgreSQL. */
@NullMarked
package dev.berth.store;

import org.jspecify.annotations.NullMarked;
