/** Finds a host's TPUs and GPUs, from sysfs and nvidia-smi. */
@NullMarked
package dev.berth.inventory.discovery;

import org.jspecify.annotations.NullMarked;
