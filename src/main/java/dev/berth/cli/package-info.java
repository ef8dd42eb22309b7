/** The {@code berth} command: an HTTP client of the API, with no Spring. */
@NullMarked
package dev.berth.cli;

import org.jspecify.annotations.NullMarked;
