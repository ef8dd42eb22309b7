package dev.berth.engine.chunk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.Fleet;
import dev.berth.cluster.ChunkDomain;
import dev.berth.cluster.DeviceSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ChunkPickerTest {
    @Test
    void slurmsPickBreaksAFreeFourWherePackTakesFromTheBrokenOne() {
        ChunkDomain domain = domain(8, List.of(1, 2, 4, 8));
        DeviceSet usable = DeviceSet.where(8, at -> at != 4 && at != 5);

        assertThat(ChunkPicker.tightestParent(domain, usable, 0)).isEqualTo(0);
        assertThat(ChunkPicker.tightestAncestors(domain, usable, 0)).isEqualTo(6);
    }

    @Property(seed = "3", tries = 4)
    void wordOperationsAgreeWithThePlainRulesForEveryCountOfDevices(@ForAll long seed) {
        Random random = new Random(seed);
        for (int devices = 1; devices <= 1024; devices++) {
            List<Integer> chain = divisorChain(devices, random);
            assertAgreesWithThePlainRules(domain(devices, chain), chain, partlyBusy(devices, chain, random));
        }
    }

    @Test
    void everyStateOfEverySmallDomainAgreesWithThePlainRules() {
        for (int devices = 1; devices <= 9; devices++) {
            for (List<Integer> chain : divisorChains(devices, List.of())) {
                ChunkDomain domain = domain(devices, chain);
                for (int free = 0; free < 1 << devices; free++) {
                    boolean[] plain = new boolean[devices];
                    for (int at = 0; at < devices; at++) {
                        plain[at] = (free >> at & 1) == 1;
                    }
                    assertAgreesWithThePlainRules(domain, chain, plain);
                }
            }
        }
    }

    private static void assertAgreesWithThePlainRules(ChunkDomain domain, List<Integer> chain, boolean[] plain) {
        int[] sizes = chain.stream().mapToInt(size -> size).toArray();
        DeviceSet usable = DeviceSet.where(plain.length, at -> plain[at]);

        assertThat(domain.largestFreeChunk(usable)).isEqualTo(PlainChunks.largestFree(plain, sizes));
        for (int level = 0; level < sizes.length; level++) {
            assertThat(List.of(
                            ChunkPicker.tightestParent(domain, usable, level),
                            ChunkPicker.tightestAncestors(domain, usable, level)))
                    .as("level %s of %s in %s, with %s usable", level, chain, plain.length, usable)
                    .containsExactly(
                            PlainChunks.pick(plain, sizes, level, 1),
                            PlainChunks.pick(plain, sizes, level, sizes.length));
        }
    }

    private static ChunkDomain domain(int devices, List<Integer> sizes) {
        return Fleet.empty()
                .nodes("a", Fleet.spec(Fleet.gpus("x", devices, sizes.toArray(Integer[]::new))))
                .cluster()
                .knownNode("a")
                .shape()
                .groups()
                .get(0)
                .domain();
    }

    private static List<Integer> divisorChain(int devices, Random random) {
        List<Integer> chain = new ArrayList<>();
        for (int size = 1; size <= devices; size++) {
            int last = chain.isEmpty() ? 1 : chain.get(chain.size() - 1);
            if (devices % size == 0 && size % last == 0 && random.nextInt(3) > 0) {
                chain.add(size);
            }
        }
        return chain.isEmpty() ? List.of(devices) : chain;
    }

    private static List<List<Integer>> divisorChains(int devices, List<Integer> start) {
        List<List<Integer>> chains = new ArrayList<>();
        int last = start.isEmpty() ? 1 : start.get(start.size() - 1);
        for (int size = start.isEmpty() ? 1 : 2 * last; size <= devices; size += last) {
            if (devices % size == 0) {
                List<Integer> longer = new ArrayList<>(start);
                longer.add(size);
                chains.add(longer);
                chains.addAll(divisorChains(devices, longer));
            }
        }
        return chains;
    }

    private static boolean[] partlyBusy(int devices, List<Integer> sizes, Random random) {
        boolean[] usable = new boolean[devices];
        Arrays.fill(usable, true);
        for (int holes = random.nextInt(1 << random.nextInt(9)); holes > 0; holes--) {
            int size = random.nextBoolean() ? 1 : sizes.get(random.nextInt(sizes.size()) / 2);
            int start = random.nextInt(devices / size) * size;
            Arrays.fill(usable, start, start + size, false);
        }
        return usable;
    }
}
