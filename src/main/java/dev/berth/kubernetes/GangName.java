package dev.berth.kubernetes;

import org.jspecify.annotations.Nullable;

/** Pods are one gang if they share a namespace and the gang label. */
record GangName(String namespace, String name) {
    static @Nullable GangName of(KubePod pod) {
        String name = pod.gang();
        return name == null ? null : new GangName(pod.ref().namespace(), name);
    }
}
