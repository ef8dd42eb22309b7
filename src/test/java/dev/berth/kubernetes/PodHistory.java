package dev.berth.kubernetes;

import static dev.berth.kubernetes.Manifests.annotation;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Checks every bind against the pods that were running at the time, in the API server's own order of events. */
final class PodHistory implements ResourceEventHandler<Pod> {
    private final Map<String, String> holderOfDevice = new HashMap<>();
    private final Map<String, Pod> everBound = new HashMap<>();
    private final Set<String> ended = new HashSet<>();
    private final List<String> faults = new ArrayList<>();

    @Override
    public void onAdd(Pod pod) {
        onUpdate(pod, pod);
    }

    @Override
    public synchronized void onUpdate(Pod before, Pod pod) {
        String name = pod.getMetadata().getName();
        if (pod.getSpec().getNodeName() != null && everBound.putIfAbsent(name, pod) == null) {
            check(name, pod);
        }
        if (pod.getStatus() != null && "Succeeded".equals(pod.getStatus().getPhase())) {
            onDelete(pod, false);
        }
    }

    @Override
    public synchronized void onDelete(Pod pod, boolean finalStateUnknown) {
        ended.add(pod.getMetadata().getName());
        holderOfDevice.values().removeIf(pod.getMetadata().getName()::equals);
    }

    private void check(String name, Pod pod) {
        int wanted = Integer.parseInt(pod.getSpec()
                .getContainers()
                .get(0)
                .getResources()
                .getLimits()
                .values()
                .iterator()
                .next()
                .getAmount());
        int[] devices = Arrays.stream(annotation(pod, "devices").split(",", -1))
                .mapToInt(Integer::parseInt)
                .toArray();
        if (devices.length != wanted || devices[0] % wanted != 0 || devices[wanted - 1] != devices[0] + wanted - 1) {
            faults.add(name + " has no aligned chunk of " + wanted);
        }
        for (int device : devices) {
            String other = holderOfDevice.put(pod.getSpec().getNodeName() + "/" + device, name);
            if (other != null) {
                faults.add(name + " was given a device of " + other);
            }
        }
    }

    synchronized List<String> faults() {
        return List.copyOf(faults);
    }

    /** The pod as it was when it was bound, or null. */
    synchronized Pod bound(String name) {
        return everBound.get(name);
    }

    synchronized int boundCount() {
        return everBound.size();
    }

    synchronized boolean hasEnded(String name) {
        return ended.contains(name);
    }

    /** For each "node/index" that a running pod has, the pod's allocation. */
    synchronized Map<String, String> allocationOfDevice() {
        Map<String, String> allocations = new TreeMap<>();
        holderOfDevice.forEach((device, pod) -> allocations.put(device, annotation(everBound.get(pod), "allocation")));
        return allocations;
    }
}
