package dev.berth.engine.place;

import dev.berth.cluster.Chunking;
import dev.berth.cluster.CpuSet;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.NodeSpec;
import dev.berth.cluster.Pin;
import dev.berth.cluster.Processors;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A node of two sockets that is small enough to try everything on. Sets of GPUs and of cores are the bits of an int.
 * The first half of the GPUs is on socket 0; with {@code keepsCores}, each has one of its socket's highest cores.
 */
record SmallNode(
        String name,
        int coresPerSocket,
        int memory,
        int gpus,
        List<Integer> chunkOrder,
        boolean keepsCores,
        int weight,
        int heldGpus,
        int heldCores,
        int heldMemory,
        boolean draining) {

    static SmallNode random(String name, Random random) {
        int coresPerSocket = 2 + random.nextInt(2);
        int gpus = List.of(0, 2, 4, 4, 4).get(random.nextInt(5));
        List<Integer> order = new ArrayList<>(
                IntStream.range(0, random.nextBoolean() ? gpus : 0).boxed().toList());
        Collections.shuffle(order, random);
        boolean busy = random.nextBoolean();
        return new SmallNode(
                name,
                coresPerSocket,
                4 + random.nextInt(5),
                gpus,
                order,
                random.nextInt(4) == 0,
                1 + random.nextInt(3) / 2,
                busy
                        ? bits(IntStream.range(0, gpus)
                                .filter(gpu -> random.nextInt(4) == 0)
                                .boxed()
                                .toList())
                        : 0,
                busy ? random.nextInt(1 << (2 * coresPerSocket)) : 0,
                busy ? 1 + random.nextInt(4) : 0,
                random.nextInt(12) == 0);
    }

    SmallNode idle() {
        return new SmallNode(name, coresPerSocket, memory, gpus, chunkOrder, keepsCores, weight, 0, 0, 0, false);
    }

    boolean isIdle() {
        return heldMemory == 0;
    }

    boolean isChunked() {
        return !chunkOrder.isEmpty();
    }

    int allCores() {
        return coresOn(0) | coresOn(1);
    }

    int coresOn(int socket) {
        return ((1 << coresPerSocket) - 1) << (socket * coresPerSocket);
    }

    int gpusOn(int socket) {
        return ((1 << (gpus / 2)) - 1) << (socket * (gpus / 2));
    }

    /** The cores kept for these GPUs. */
    int keptFor(int gpuSet) {
        int cores = 0;
        for (int gpu : members(keepsCores ? gpuSet : 0)) {
            cores |= 1 << ((gpu / (gpus / 2) + 1) * coresPerSocket - 1 - gpu % (gpus / 2));
        }
        return cores;
    }

    boolean isChunk(int gpuSet) {
        int size = Integer.bitCount(gpuSet);
        for (int start = 0; Integer.bitCount(size) == 1 && start < gpus; start += size) {
            if (bits(chunkOrder.subList(start, start + size)) == gpuSet) {
                return true;
            }
        }
        return false;
    }

    NodeSpec spec() {
        List<Integer> sizes = !isChunked() ? List.of() : gpus == 2 ? List.of(1, 2) : List.of(1, 2, 4);
        List<Integer> sockets =
                IntStream.range(0, gpus).mapToObj(gpu -> gpu / (gpus / 2)).toList();
        List<DeviceGroup> groups = gpus == 0
                ? List.of()
                : List.of(new DeviceGroup(
                        "gpu",
                        "x",
                        gpus,
                        false,
                        new Chunking(sizes, chunkOrder),
                        sockets,
                        List.of(),
                        List.of(),
                        List.of(),
                        null));
        Processors processors = new Processors(2, coresPerSocket, 1, List.of(), CpuSet.EMPTY, keepsCores ? 1 : 0);
        return new NodeSpec(processors, memory, weight, Map.of(), groups, null, List.of(), true);
    }

    Pin held() {
        CpuSet cpus = CpuSet.of(BitSet.valueOf(new long[] {heldCores}));
        return new Pin(name, false, cpus, heldMemory, List.of(new Pin.Resource("gpu", members(heldGpus), 0)));
    }

    static List<Integer> members(int set) {
        return BitSet.valueOf(new long[] {set}).stream().boxed().toList();
    }

    static int bits(List<Integer> members) {
        return members.stream().mapToInt(member -> 1 << member).sum();
    }
}
