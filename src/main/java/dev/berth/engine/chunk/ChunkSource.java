package dev.berth.engine.chunk;

import static dev.berth.cluster.ChunkDomain.NO_CHUNK;

import dev.berth.cluster.Availability;
import dev.berth.cluster.ChunkDomain;
import dev.berth.cluster.DeviceSet;
import dev.berth.cluster.GroupState;
import dev.berth.cluster.Refusal;
import dev.berth.cluster.ResourceRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One aligned chunk of a domain, or the whole domain. */
record ChunkSource(ResourceRequest resource, int group, ChunkDomain domain, long amount) implements DeviceSource {

    @Override
    public boolean hasEnough(Availability available) {
        GroupState state = available.group(group);
        return amount <= state.largestFreeChunk() || state.free() == domain.devices();
    }

    @Override
    public boolean isDecidedByClass() {
        return true;
    }

    @Override
    public int largestFreeChunk(Availability available) {
        return available.group(group).largestFreeChunk();
    }

    @Override
    public Refusal shortfall(Availability available, long sockets) {
        int largest = sockets == ANY_SOCKET
                ? largestFreeChunk(available)
                : domain.largestFreeChunk(usable(available, sockets));
        return new DeviceRefusal.NoFreeChunk(resource, amount, largest);
    }

    @Override
    public @Nullable List<Taken> pick(Availability available, long sockets, boolean keepLargeChunks) {
        DeviceSet usable = usable(available, sockets);
        if (amount == domain.devices()) {
            return usable.size() == amount ? chunkAt(0) : null;
        }
        int level = domain.levelOf(amount);
        int start = keepLargeChunks
                ? ChunkPicker.tightestAncestors(domain, usable, level)
                : ChunkPicker.tightestParent(domain, usable, level);
        return start == NO_CHUNK ? null : chunkAt(start);
    }

    @Override
    public List<List<Taken>> otherPicks(Availability available, long sockets) {
        DeviceSet usable = usable(available, sockets);
        List<List<Taken>> picks = new ArrayList<>();
        for (int start = 0; start < domain.devices(); start += (int) amount) {
            if (usable.containsAll(start, (int) amount)) {
                picks.add(chunkAt(start));
            }
        }
        return picks;
    }

    private DeviceSet usable(Availability available, long sockets) {
        return PoolSource.usable(available, group, sockets);
    }

    private List<Taken> chunkAt(int start) {
        return List.of(new Taken(group, DeviceSet.range(start, (int) amount), amount));
    }
}
