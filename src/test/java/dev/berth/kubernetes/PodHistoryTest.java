package dev.berth.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

class PodHistoryTest {
    @Test
    void theCheckerCatchesADeviceGivenTwiceAndAChunkOutOfLine() {
        PodHistory history = new PodHistory();

        history.onAdd(bound("gone", "0,1"));
        history.onDelete(bound("gone", "0,1"), false);
        history.onAdd(bound("first", "0,1"));
        history.onAdd(bound("second", "1,2"));

        assertThat(history.faults())
                .containsExactly("second has no aligned chunk of 2", "second was given a device of first");
    }

    private static Pod bound(String name, String devices) {
        Pod pod = Manifests.annotated(Manifests.gpuPod(name, 2), "devices", devices);
        pod.getSpec().setNodeName("a");
        return pod;
    }
}
