/** The rules for devices on one node: which groups govern a request, whether they can serve it, and the pick. */
@NullMarked
package dev.berth.engine.chunk;

import org.jspecify.annotations.NullMarked;
