package dev.berth.engine.place.topology;

import dev.berth.cluster.Outcome;

/** One topology's hard rules and cost. It keeps no state between runs. */
interface Search {
    /** The cheapest legal choice of as many nodes as can be had within the range, the required ones among them. */
    Outcome<Pick> run(Vacancies vacancies, int min, int max);
}
