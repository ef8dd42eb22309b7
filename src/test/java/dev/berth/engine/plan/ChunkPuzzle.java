package dev.berth.engine.plan;

import static dev.berth.Fleet.gpus;
import static dev.berth.Fleet.gpusPerNode;
import static dev.berth.Fleet.spec;

import dev.berth.Fleet;
import dev.berth.cluster.Cluster;
import dev.berth.cluster.Request;
import dev.berth.engine.place.Pinning;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Defragmentation with no code of the engine in it: twelve GPUs in a row, four to a node, the last node of another
 * type. A state is each job's first GPU, and a breadth-first search tries every single move from every state.
 */
final class ChunkPuzzle {
    static final int PER_NODE = 4;
    private static final int GPUS = 12;
    private static final int OTHER_TYPE_FROM = 8;

    /** A job that is {@code choosy} runs only on the first two nodes. */
    record Piece(int size, boolean choosy, boolean movable) {
        Request request() {
            return (choosy ? gpusPerNode(size, "h100") : gpusPerNode(size)).build();
        }

        IntStream freePlaces(int held) {
            return IntStream.iterate(0, at -> at < (choosy ? OTHER_TYPE_FROM : GPUS), at -> at + size)
                    .filter(at -> (held & bits(at)) == 0);
        }

        int bits(int at) {
            return ((1 << size) - 1) << at;
        }
    }

    private final List<Piece> pieces = new ArrayList<>();
    private final List<Integer> start = new ArrayList<>();
    final Piece newcomer;

    ChunkPuzzle(long seed) {
        Random random = new Random(seed);
        random.nextLong();
        for (int job = 3 + random.nextInt(4); job > 0; job--) {
            int size = random.nextInt(12) == 0 ? 4 : random.nextInt(3) == 0 ? 2 : 1;
            Piece piece = new Piece(size, random.nextInt(3) == 0, random.nextInt(8) > 0);
            int[] places = piece.freePlaces(held(start, -1)).toArray();
            if (places.length > 0) {
                pieces.add(piece);
                start.add(places[random.nextInt(places.length)]);
            }
        }
        newcomer = new Piece(random.nextInt(4) == 0 ? 2 : 4, random.nextBoolean(), false);
    }

    Cluster cluster() {
        Holders holders = Holders.on(Fleet.empty()
                .nodes("n[0-1]", spec(gpus("h100", PER_NODE, 1, 2, 4)))
                .nodes("n2", spec(gpus("a100", PER_NODE, 1, 2, 4))));
        for (int job = 0; job < pieces.size(); job++) {
            Piece piece = pieces.get(job);
            int first = start.get(job) % PER_NODE;
            Integer[] gpus = IntStream.range(first, first + piece.size).boxed().toArray(Integer[]::new);
            var pins = List.of(Holders.pin("n" + start.get(job) / PER_NODE, gpus));
            holders = holders.movable(piece.movable)
                    .placed(
                            "j" + job,
                            piece.request(),
                            Pinning.pin(holders.cluster(), pins).value());
        }
        return holders.cluster();
    }

    OptionalInt fewestMovesForTheNewcomer() {
        return fewestMoves(
                state -> newcomer.freePlaces(held(state, -1)).findAny().isPresent(), 0);
    }

    OptionalInt fewestMovesToEmptyTheFirstNode() {
        int firstNode = (1 << PER_NODE) - 1;
        return fewestMoves(state -> (held(state, -1) & firstNode) == 0, firstNode);
    }

    private OptionalInt fewestMoves(Predicate<List<Integer>> solved, int closed) {
        Set<List<Integer>> seen = new HashSet<>(Set.of(start));
        List<List<Integer>> frontier = List.of(start);
        for (int moves = 0; !frontier.isEmpty(); moves++) {
            if (frontier.stream().anyMatch(solved)) {
                return OptionalInt.of(moves);
            }
            frontier = frontier.stream()
                    .flatMap(state -> next(state, closed).stream())
                    .filter(seen::add)
                    .toList();
        }
        return OptionalInt.empty();
    }

    /** A plan moves each job at most once. */
    private List<List<Integer>> next(List<Integer> state, int closed) {
        List<List<Integer>> next = new ArrayList<>();
        for (int job = 0; job < pieces.size(); job++) {
            if (pieces.get(job).movable && state.get(job).equals(start.get(job))) {
                for (int place :
                        pieces.get(job).freePlaces(held(state, job) | closed).toArray()) {
                    List<Integer> moved = new ArrayList<>(state);
                    moved.set(job, place);
                    next.add(moved);
                }
            }
        }
        return next;
    }

    private int held(List<Integer> state, int except) {
        int held = 0;
        for (int job = 0; job < state.size(); job++) {
            held |= job == except ? 0 : pieces.get(job).bits(state.get(job));
        }
        return held;
    }
}
