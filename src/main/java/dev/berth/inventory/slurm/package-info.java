/** Slurm's configuration files, turned into cluster values. */
@NullMarked
package dev.berth.inventory.slurm;

import org.jspecify.annotations.NullMarked;
