package dev.berth.bench;

import dev.berth.Fleet;
import dev.berth.cluster.ChunkDomain;
import dev.berth.cluster.DeviceSet;
import dev.berth.engine.chunk.ChunkPicker;
import dev.berth.engine.chunk.PlainChunks;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One chunk pick, by word operations and device by device, over nodes from idle to full and every chunk size. */
@State(Scope.Thread)
public class ChunkBenchmark {
    private static final int CASES = 4096;

    @Param({"8", "1024"})
    public int devices;

    private final boolean[][] plain = new boolean[CASES][];
    private final DeviceSet[] bits = new DeviceSet[CASES];
    private final int[] levels = new int[CASES];
    private int[] sizes;
    private ChunkDomain domain;
    private int next;

    @Setup
    public void drawCases() {
        Random random = new Random(1);
        sizes = IntStream.iterate(1, size -> size <= devices, size -> 2 * size).toArray();
        Integer[] chunkSizes = Arrays.stream(sizes).boxed().toArray(Integer[]::new);
        Fleet fleet = Fleet.empty().nodes("a", Fleet.spec(Fleet.gpus("x", devices, chunkSizes)));
        domain = fleet.cluster().knownNode("a").shape().groups().get(0).domain();
        for (int i = 0; i < CASES; i++) {
            boolean[] usable = new boolean[devices];
            Arrays.fill(usable, true);
            for (int busy = random.nextInt(devices + 1); busy > 0; ) {
                int size = sizes[random.nextInt(1 + random.nextInt(sizes.length - 1))];
                int start = random.nextInt(devices / size) * size;
                Arrays.fill(usable, start, start + size, false);
                busy -= size;
            }
            plain[i] = usable;
            bits[i] = DeviceSet.where(devices, at -> usable[at]);
            levels[i] = random.nextInt(sizes.length);
        }
    }

    @Benchmark
    public int words() {
        next = (next + 1) & (CASES - 1);
        return ChunkPicker.tightestParent(domain, bits[next], levels[next]);
    }

    @Benchmark
    public int plain() {
        next = (next + 1) & (CASES - 1);
        return PlainChunks.pick(plain[next], sizes, levels[next], 1);
    }
}
