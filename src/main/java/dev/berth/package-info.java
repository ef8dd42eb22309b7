/** The entry point of the jar. */
@NullMarked
package dev.berth;

import org.jspecify.annotations.NullMarked;
