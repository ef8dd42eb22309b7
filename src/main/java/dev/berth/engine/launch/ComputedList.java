package dev.berth.engine.launch;

import java.util.AbstractList;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;

/** Works out an entry when it is read, so a plan for millions of ranks is written out without being held. */
final class ComputedList<T> extends AbstractList<T> implements RandomAccess {
    private final int size;
    private final IntFunction<T> entry;

    ComputedList(int size, IntFunction<T> entry) {
        this.size = size;
        this.entry = entry;
    }

    @Override
    public T get(int index) {
        return entry.apply(Objects.checkIndex(index, size));
    }

    @Override
    public int size() {
        return size;
    }
}
