package dev.berth.inventory.discovery;

import dev.berth.cluster.Chunking;
import dev.berth.cluster.DeviceScan;
import dev.berth.cluster.InvalidInput;
import dev.berth.cluster.Require;
import dev.berth.cluster.Warning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a host's NVIDIA GPUs, in nvidia-smi's order. */
public final class GpuDiscovery {
    public static final int NVIDIA = 0x10de;

    /** Index, UUID, a PCI address whose domain is padded to eight digits, and the product's name. */
    private static final Pattern GPU_LINE = Pattern.compile("(\\d{1,4}), *(GPU-[\\w-]+), *"
            + "0{0,4}(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]), *([^\\[ ].*)");

    private static final Pattern LISTED_GPU = Pattern.compile("GPU \\d+: .*\\(UUID: (\\S+)\\)");
    private static final Pattern LISTED_SLICE = Pattern.compile("MIG +(\\S+) +Device +\\d+: \\(UUID: (\\S+)\\)");

    private record Gpu(int index, String uuid, String address, String type) {}

    private record Slice(String profile, String uuid) {}

    private final NvidiaSmi smi;
    private final Map<String, String> cpusByAddress = new HashMap<>();
    private final List<Warning> warnings = new ArrayList<>();

    private GpuDiscovery(NvidiaSmi smi, List<PciFunction> pci) {
        this.smi = smi;
        for (PciFunction function : pci) {
            if (function.vendor() == NVIDIA && function.localCpulist() != null) {
                cpusByAddress.put(function.address(), function.localCpulist());
            }
        }
    }

    /**
     * A scan with warnings lacks device files or chunks, but never a GPU.
     *
     * @param pci the host's PCI functions, for their local CPUs
     * @throws IOException if nvidia-smi fails, hangs or cannot account for a GPU
     */
    public static DeviceScan discover(NvidiaSmi smi, List<PciFunction> pci) throws IOException {
        try {
            return new GpuDiscovery(smi, pci).scan();
        } catch (InvalidInput nonsense) {
            throw new IOException("nvidia-smi's answer is unusable: " + nonsense.getMessage(), nonsense);
        }
    }

    private DeviceScan scan() throws IOException {
        List<Gpu> gpus = gpus();
        GpuDetails details = details(gpus);
        LinkMatrix links = links(gpus);
        Map<String, List<Slice>> slices = details.inMigMode().isEmpty() ? Map.of() : slices();
        List<DeviceScan.Found> found = new ArrayList<>();
        for (int row = 0; row < gpus.size(); row++) {
            Gpu gpu = gpus.get(row);
            List<String> files = details.filesOf(gpu.uuid());
            String cpus = cpusByAddress.getOrDefault(gpu.address(), links == null ? null : links.cpusOf(row));
            if (details.inMigMode().contains(gpu.uuid())) {
                for (Slice slice : slices.getOrDefault(gpu.uuid(), List.of())) {
                    found.add(new DeviceScan.Found(slice.profile(), gpu.address(), slice.uuid(), files, cpus));
                }
            } else {
                found.add(new DeviceScan.Found(gpu.type(), gpu.address(), gpu.uuid(), files, cpus));
            }
        }
        if (found.isEmpty()) {
            throw new IOException("every GPU is in MIG mode and none has an instance");
        }
        boolean alike = details.inMigMode().isEmpty()
                && gpus.stream().map(Gpu::type).distinct().count() == 1;
        return new DeviceScan(found, links != null && alike ? ChunkProposal.of(links) : Chunking.NONE, warnings);
    }

    private List<Gpu> gpus() throws IOException {
        List<Gpu> gpus = new ArrayList<>();
        for (String line : smi.run("--query-gpu=index,uuid,pci.bus_id,name", "--format=csv")) {
            Matcher gpu = GPU_LINE.matcher(line.strip());
            if (gpu.matches()) {
                String type = gpu.group(4).toLowerCase(Locale.ROOT).replaceAll("[\\s:,]+", "_");
                String address = gpu.group(3).toLowerCase(Locale.ROOT);
                gpus.add(new Gpu(Integer.parseInt(gpu.group(1)), gpu.group(2), address, type));
            } else if (!line.startsWith("index,") && !line.startsWith("WARNING")) {
                // A GPU that fell off the bus gets a sentence in place of its line, at times with exit code 0.
                throw new IOException("nvidia-smi printed " + Require.quote(line) + " in place of a GPU");
            }
        }
        if (gpus.isEmpty()) {
            throw new IOException("nvidia-smi lists no GPU");
        }
        gpus.sort(Comparator.comparingInt(Gpu::index));
        return gpus;
    }

    private GpuDetails details(List<Gpu> gpus) throws IOException {
        GpuDetails details = GpuDetails.parse(List.of());
        String cause = "nvidia-smi -q gives no minor number for some GPUs";
        try {
            details = GpuDetails.parse(smi.run("-q"));
        } catch (NvidiaSmi.Declined declined) {
            cause = String.valueOf(declined.getMessage());
        }
        if (!details.minors().keySet().containsAll(gpus.stream().map(Gpu::uuid).toList())) {
            warnings.add(new Warning("NO_MINOR_NUMBER", cause + "; their device files are unknown."));
        }
        return details;
    }

    private @Nullable LinkMatrix links(List<Gpu> gpus) throws IOException {
        try {
            return LinkMatrix.parse(
                    smi.run("topo", "-m"), gpus.stream().map(Gpu::index).toList());
        } catch (NvidiaSmi.Declined | InvalidInput unusable) {
            warnings.add(new Warning("NO_LINK_MATRIX", unusable.getMessage() + "; no chunks are proposed."));
            return null;
        }
    }

    private Map<String, List<Slice>> slices() throws IOException {
        Map<String, List<Slice>> byGpu = new HashMap<>();
        List<Slice> current = new ArrayList<>();
        for (String line : smi.run("-L")) {
            Matcher gpu = LISTED_GPU.matcher(line.strip());
            Matcher slice = LISTED_SLICE.matcher(line.strip());
            if (gpu.matches()) {
                current = byGpu.computeIfAbsent(gpu.group(1), uuid -> new ArrayList<>());
            } else if (slice.matches()) {
                current.add(new Slice(slice.group(1), slice.group(2)));
            }
        }
        return byGpu;
    }
}
