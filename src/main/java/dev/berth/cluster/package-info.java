/** The values that every other package speaks in. All are immutable, and none does I/O or reads a clock. */
@NullMarked
package dev.berth.cluster;

import org.jspecify.annotations.NullMarked;
