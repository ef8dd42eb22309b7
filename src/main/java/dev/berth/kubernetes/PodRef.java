package dev.berth.kubernetes;

/** One pod. Its name may be used again by another; its uid never is. */
record PodRef(String namespace, String name, String uid) {
    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
