package dev.berth.kubernetes;

import dev.berth.cluster.InvalidInput;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The little that Berth keeps of a pod.
 *
 * @param version its resourceVersion
 * @param node where it is bound
 * @param marks those of its labels and annotations that are Berth's
 * @param turnedDown whether the scheduler has set it aside, at least in part on Berth's word
 */
record KubePod(
        PodRef ref,
        String version,
        @Nullable String node,
        Life life,
        int priority,
        Map<Accelerator, Long> devices,
        Map<String, String> marks,
        boolean turnedDown) {

    enum Life {
        LIVE,
        /** Deleted, but its containers may still be running. */
        TERMINATING,
        /** Succeeded, failed or gone. */
        ENDED
    }

    static KubePod of(Pod pod) {
        ObjectMeta meta = pod.getMetadata();
        PodSpec spec = pod.getSpec();
        if (meta == null
                || spec == null
                || meta.getNamespace() == null
                || meta.getName() == null
                || meta.getUid() == null) {
            throw new InvalidInput("Pod needs a spec, and metadata with a namespace, a name and a uid.");
        }
        String node = spec.getNodeName();
        return new KubePod(
                new PodRef(meta.getNamespace(), meta.getName(), meta.getUid()),
                Objects.requireNonNullElse(meta.getResourceVersion(), ""),
                node == null || node.isEmpty() ? null : node,
                lifeOf(pod),
                Objects.requireNonNullElse(spec.getPriority(), 0),
                devicesOf(spec),
                marksOf(meta),
                isTurnedDown(pod.getStatus()));
    }

    /** A pod that is gone and of which nothing else is known. */
    static KubePod gone(PodRef ref) {
        return new KubePod(ref, "", null, Life.ENDED, 0, Map.of(), Map.of(), false);
    }

    KubePod afterDeletion() {
        return new KubePod(ref, version, node, Life.ENDED, priority, Map.of(), Map.of(), false);
    }

    boolean hasEnded() {
        return life == Life.ENDED;
    }

    boolean isWaiting() {
        return node == null && life == Life.LIVE;
    }

    boolean holdsDevices() {
        return node != null && !hasEnded() && !devices.isEmpty();
    }

    @Nullable
    String gang() {
        return marks.get(Keys.GANG);
    }

    /** The allocation under which Berth bound it. A copy of another pod's manifest, annotations and all, has none. */
    @Nullable
    String allocation() {
        return node != null && ref.uid().equals(marks.get(Keys.POD_UID)) ? marks.get(Keys.ALLOCATION) : null;
    }

    private static Life lifeOf(Pod pod) {
        String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
        if ("Succeeded".equals(phase) || "Failed".equals(phase)) {
            return Life.ENDED;
        }
        return pod.getMetadata().getDeletionTimestamp() == null ? Life.LIVE : Life.TERMINATING;
    }

    /** As the scheduler counts: an init container runs alone but for the sidecars that started before it. */
    private static Map<Accelerator, Long> devicesOf(PodSpec spec) {
        Map<Accelerator, Long> devices = new EnumMap<>(Accelerator.class);
        for (Accelerator kind : Accelerator.values()) {
            long running = 0;
            long peak = 0;
            for (Container init : Objects.requireNonNullElse(spec.getInitContainers(), List.<Container>of())) {
                long count = countIn(init, kind);
                peak = Math.max(peak, running + count);
                running += "Always".equals(init.getRestartPolicy()) ? count : 0;
            }
            for (Container container : Objects.requireNonNullElse(spec.getContainers(), List.<Container>of())) {
                running += countIn(container, kind);
            }
            if (Math.max(peak, running) > 0) {
                devices.put(kind, Math.max(peak, running));
            }
        }
        return devices;
    }

    private static long countIn(Container container, Accelerator kind) {
        ResourceRequirements resources = container.getResources();
        return resources == null
                ? 0
                : Math.max(kind.countIn(resources.getLimits()), kind.countIn(resources.getRequests()));
    }

    private static Map<String, String> marksOf(ObjectMeta meta) {
        Map<String, String> marks = new HashMap<>();
        copyOwn(meta.getAnnotations(), marks);
        copyOwn(meta.getLabels(), marks);
        return marks;
    }

    private static void copyOwn(@Nullable Map<String, String> from, Map<String, String> marks) {
        if (from != null) {
            from.forEach((key, value) -> {
                if (key.startsWith(Keys.PREFIX) && !key.equals(Keys.ENV)) {
                    marks.put(key, value);
                }
            });
        }
    }

    private static boolean isTurnedDown(@Nullable PodStatus status) {
        return status != null
                && status.getConditions() != null
                && status.getConditions().stream()
                        .anyMatch(condition -> "Unschedulable".equals(condition.getReason())
                                && Words.appearIn(String.valueOf(condition.getMessage())));
    }
}
