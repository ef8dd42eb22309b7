package dev.berth.cluster;

/**
 * A device's stable identity on its node: its UUID, else its PCI address, else its index.
 *
 * @param identity {@code uuid:...}, {@code pci:...} or {@code index:...}; this text is stored
 */
public record DeviceId(String resource, String identity) {
    static final String UUID = "uuid:";
    static final String PCI = "pci:";
    static final String INDEX = "index:";
}
