package dev.berth.kubernetes;

import static dev.berth.kubernetes.Manifests.annotated;
import static dev.berth.kubernetes.Manifests.annotation;
import static dev.berth.kubernetes.Manifests.gpuPod;
import static dev.berth.kubernetes.Manifests.inGang;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.BerthProcess;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** 1,000 pods come and go on 200 nodes. Berth and the scheduler run as in the chart's pod, under its account. */
class ChurnIT {
    private static final int GPU_NODES = 168;
    private static final int TPU_HOSTS = 32;
    private static final int PODS = 1_000;

    /** A little more than the fleet holds, so that some always wait for others to end. */
    private static final int PODS_AT_ONCE = 380;

    private static final ConditionFactory SOON = await().atMost(Duration.ofMinutes(4))
            .pollInterval(Duration.ofMillis(100))
            .pollInSameThread();

    private final Random random = new Random(7);
    private final PodHistory history = new PodHistory();
    private final List<List<Pod>> everyJob = new ArrayList<>();
    private final List<List<Pod>> liveJobs = new ArrayList<>();
    private KubernetesClient kube;

    @Test
    void noDeviceIsGivenTwiceAndTheLedgerEndsEqualToTheClusterThoughBerthIsKilled(@TempDir Path home) {
        int port = BerthProcess.freePort();
        try (ControlPlane plane = ControlPlane.start(home);
                BerthProcess berth = new BerthProcess(
                        home.resolve("berth"),
                        "--berth.kubernetes.enabled=true",
                        "--berth.kubernetes.kubeconfig=" + home.resolve("berth.kubeconfig"),
                        "--berth.kubernetes.extender.port=" + port)) {
            kube = plane.client();
            plane.install(
                    "berth",
                    "kubernetes.enabled=true",
                    "kubernetes.extender.port=" + port,
                    "kubernetes.scheduler.kubeconfig=" + home.resolve("berth.kubeconfig"));
            plane.accountOf("berth");
            berth.launch();
            addNodes();
            berth.awaitReady();
            plane.startScheduler(plane.schedulerConfigOf("berth"));
            kube.pods().inNamespace("default").inform(history);
            kube.resource(inGang(gpuPod("lonely", 8), "never-full", 2)).create();

            churnUntil(PODS / 2);
            IntStream.range(0, 10).forEach(job -> startJob());
            int boundBefore = history.boundCount();
            endJobs(20);
            await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(5))
                    .until(() -> history.boundCount() > boundBefore);
            berth.kill();
            endJobs(30);
            berth.launch().awaitReady();
            churnUntil(PODS);
            SOON.until(() -> {
                endJobs(1);
                return liveJobs.stream().allMatch(this::isBound);
            });

            assertThat(history.faults()).isEmpty();
            assertThat(history.bound("lonely")).isNull();
            everyJob.forEach(this::assertOneAllocationAndARankEach);
            SOON.untilAsserted(
                    () -> assertThat(allocationOfDevice(berth)).isNotEmpty().isEqualTo(history.allocationOfDevice()));

            kube.pods().inNamespace("default").delete();
            SOON.untilAsserted(
                    () -> assertThat(berth.client().list("/allocations")).isEmpty());
            assertThat(berth.log()).doesNotContain("ERROR");
        }
    }

    private void addNodes() {
        for (int node = 0; node < GPU_NODES; node++) {
            kube.resource(Manifests.gpuNode("g" + node, "b" + node / 12)).create();
        }
        for (int host = 0; host < TPU_HOSTS; host++) {
            kube.resource(Manifests.tpuHost("t" + host, "c" + host / 16)).create();
        }
    }

    private void churnUntil(int pods) {
        SOON.until(() -> {
            while (podsIn(liveJobs) < PODS_AT_ONCE && podsIn(everyJob) < pods) {
                startJob();
            }
            // Jobs end only when few are left to bind, which keeps the fleet full.
            if (podsIn(liveJobs.stream().filter(job -> !isBound(job)).toList()) < PODS_AT_ONCE / 3) {
                endJobs(10);
            }
            return podsIn(everyJob) >= pods;
        });
    }

    private void startJob() {
        String name = "j" + everyJob.size();
        int kind = random.nextInt(40);
        int size = kind == 0 ? 4 : kind < 4 ? 2 + random.nextInt(3) : 1;
        List<Pod> job = new ArrayList<>();
        for (int index = 0; index < size; index++) {
            String pod = name + "-" + index;
            if (kind == 0) {
                job.add(annotated(inGang(Manifests.pod(pod, Manifests.TPU, 4), name, size), "layout", "tpu7x=2x2x4"));
            } else {
                job.add(size > 1 ? inGang(gpuPod(pod, 8), name, size) : gpuPod(pod, 1 << random.nextInt(4)));
            }
        }
        job.forEach(pod -> kube.resource(pod).create());
        everyJob.add(job);
        liveJobs.add(job);
    }

    /** Only jobs that are wholly bound end, so a gang that stays partly bound keeps the test from finishing. */
    private void endJobs(int count) {
        List<List<Pod>> running =
                new ArrayList<>(liveJobs.stream().filter(this::isBound).toList());
        Collections.shuffle(running, random);
        for (List<Pod> job : running.subList(0, Math.max(0, Math.min(count, running.size() - 50)))) {
            for (Pod pod : job) {
                if (random.nextBoolean()) {
                    kube.resource(pod).delete();
                } else {
                    kube.resource(pod)
                            .subresource("status")
                            .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"status\":{\"phase\":\"Succeeded\"}}");
                }
            }
            liveJobs.remove(job);
        }
    }

    private boolean isBound(List<Pod> job) {
        return job.stream().allMatch(pod -> history.bound(pod.getMetadata().getName()) != null);
    }

    private void assertOneAllocationAndARankEach(List<Pod> job) {
        List<Pod> bound = job.stream()
                .map(pod -> history.bound(pod.getMetadata().getName()))
                .toList();
        for (int rank = 0; rank < bound.size(); rank++) {
            assertThat(annotation(bound.get(rank), "rank")).isEqualTo("" + rank);
            assertThat(annotation(bound.get(rank), "allocation")).isEqualTo(annotation(bound.get(0), "allocation"));
        }
    }

    private static int podsIn(List<List<Pod>> jobs) {
        return jobs.stream().mapToInt(List::size).sum();
    }

    private static Map<String, String> allocationOfDevice(BerthProcess berth) {
        Map<String, String> allocations = new TreeMap<>();
        for (JsonNode allocation : berth.client().list("/allocations?limit=1000")) {
            for (JsonNode share : allocation.get("nodes")) {
                for (JsonNode device : share.at("/resources/0/devices")) {
                    allocations.put(
                            share.get("node").asString() + "/" + device,
                            allocation.get("id").asString());
                }
            }
        }
        return allocations;
    }
}
