package dev.berth.engine.place.topology;

/** So many nodes from one leaf, before it is settled which. */
record Take(int leaf, int count) {}
