/** Replays a trace of jobs through the engine, to compare policies on a site's own work before anything is deployed. */
@NullMarked
package dev.berth.simulate;

import org.jspecify.annotations.NullMarked;
