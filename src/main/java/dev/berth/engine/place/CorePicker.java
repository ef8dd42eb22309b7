package dev.berth.engine.place;

import dev.berth.cluster.Availability;
import dev.berth.cluster.DeviceGroup;
import dev.berth.cluster.DeviceSet;
import dev.berth.cluster.GroupShape;
import dev.berth.cluster.Shape;
import dev.berth.engine.chunk.Taken;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Picks cores to go with a job's devices on one node. Sets of sockets have bit s for socket s. */
final class CorePicker {
    private final int perSocket;
    private final int sockets;
    private final BitSet shared;
    private final BitSet kept = new BitSet();
    private final BitSet chosen = new BitSet();
    private long deviceSockets;
    private int missing;

    /** With {@code anyKept}, the cores kept for other GPUs count as free too. */
    CorePicker(Availability available, List<Taken> devices, boolean anyKept) {
        Shape shape = available.shape();
        perSocket = shape.processors().coresPerSocket();
        sockets = shape.processors().sockets();
        shared = available.freeCores();

        for (Taken part : devices) {
            GroupShape group = shape.groups().get(part.group());
            DeviceSet positions = part.positions();
            for (int at = positions.next(0); at >= 0; at = positions.next(at + 1)) {
                int socket = group.socketAt(at);
                deviceSockets |= socket == DeviceGroup.NO_SOCKET ? 0 : 1L << socket;
                shape.keptCores().addFreeTo(kept, available, part.group(), at);
            }
        }
        shared.andNot(kept);
        if (!anyKept) {
            shape.keptCores().removeAllFrom(shared);
        }
    }

    /** The sockets that have at least this many free cores, counting those kept for GPUs. */
    static long socketsWithFree(Availability available, int cores) {
        int perSocket = available.shape().processors().coresPerSocket();
        BitSet free = available.freeCores();
        long found = 0;
        for (int socket = 0; socket < available.shape().processors().sockets(); socket++) {
            found |= free.get(socket * perSocket, (socket + 1) * perSocket).cardinality() >= cores ? 1L << socket : 0;
        }
        return found;
    }

    /** How many cores a job with these devices could have. */
    int offered() {
        return shared.cardinality() + kept.cardinality();
    }

    /**
     * Spreads the cores evenly over the devices' sockets, and goes to other sockets only when those are full.
     *
     * @param binding whether each of the devices' sockets must give a core, even if that makes more than were wanted
     */
    @Nullable
    BitSet pick(int wanted, boolean binding) {
        int socketsLeft = Long.bitCount(deviceSockets);
        missing = binding ? Math.max(wanted, socketsLeft) : wanted;
        for (long rest = deviceSockets; rest != 0; rest &= rest - 1, socketsLeft--) {
            int evenPart = (missing + socketsLeft - 1) / socketsLeft;
            if (take(Long.numberOfTrailingZeros(rest), evenPart) == 0 && binding) {
                return null;
            }
        }
        for (long rest = deviceSockets; rest != 0; rest &= rest - 1) {
            take(Long.numberOfTrailingZeros(rest), missing);
        }
        takeFrom(kept, 0, sockets * perSocket, missing);
        takeFrom(shared, 0, sockets * perSocket, missing);
        return missing == 0 ? chosen : null;
    }

    /** A GPU's kept cores go first, since nobody else can use them. */
    private int take(int socket, int most) {
        int low = socket * perSocket;
        int taken = takeFrom(kept, low, low + perSocket, most);
        return taken + takeFrom(shared, low, low + perSocket, most - taken);
    }

    private int takeFrom(BitSet pool, int low, int high, int most) {
        int taken = 0;
        for (int core = pool.nextSetBit(low); core >= 0 && core < high && taken < most; core = pool.nextSetBit(core)) {
            int end = Math.min(Math.min(high, pool.nextClearBit(core)), core + most - taken);
            pool.clear(core, end);
            chosen.set(core, end);
            taken += end - core;
        }
        missing -= taken;
        return taken;
    }
}
