/** The HTTP routes. A controller converts its body, calls the ledger or the engine, and converts the answer. */
@NullMarked
package dev.berth.api;

import org.jspecify.annotations.NullMarked;
