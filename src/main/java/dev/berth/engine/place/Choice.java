package dev.berth.engine.place;

import dev.berth.cluster.Node;

/** A chosen node, and what it is to take. */
record Choice(Node node, Demand demand) {}
