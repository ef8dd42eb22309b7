/** What a launcher needs to start a job that was placed: ranks, process mapping, fan-out tree and environment. */
@NullMarked
package dev.berth.engine.launch;

import org.jspecify.annotations.NullMarked;
