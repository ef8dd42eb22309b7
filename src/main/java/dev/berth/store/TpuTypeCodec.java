package dev.berth.store;

import dev.berth.cluster.TpuType;

/** The stored form of a TPU type. */
final class TpuTypeCodec {
    private TpuTypeCodec() {}

    static byte[] encode(TpuType type) {
        return new RecordWriter()
                .text(type.type())
                .integers(type.shapePerNode())
                .integers(type.shapePerSegment())
                .number(type.nodesPerPod())
                .number(type.vendorId())
                .number(type.pciDeviceId())
                .map(type.chipBounds(), (key, chips) -> key.number(chips), RecordWriter::text)
                .bytes();
    }

    static TpuType decode(RecordReader in) {
        return new TpuType(
                in.text(),
                in.integers(),
                in.integers(),
                in.integer(),
                in.integer(),
                in.integer(),
                in.map(RecordReader::integer, RecordReader::text));
    }
}
