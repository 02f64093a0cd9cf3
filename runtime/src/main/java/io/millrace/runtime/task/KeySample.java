package io.millrace.runtime.task;

/** Some keys of a topic, and the hash that they point to. */
public final class KeySample {
    private final RecordDecoder decoder;
    private final PlacementCheck check;
    private final Row row;

    /** The scan must read the whole key. */
    public KeySample(Scan scan) {
        this.decoder = new RecordDecoder(scan);
        this.check = new PlacementCheck(scan, scan.traits().partitioning().partitions(), true, 0);
        this.row = new Row(scan.traits().schema().size());
    }

    public void add(int partition, @Nullable ByteBuffer key) {
        if (key == null) {
            return;
        }
        try {
            decoder.read(new Incoming(0, 0, key, null, List.of()), partition, row);
            check.fits(row, key, decoder.hashedLength(key), partition);
        } catch (FormatException unreadable) {
            // No query will use this record, so it may lie anywhere.
        }
    }

    /** Empty while every hash fits. */
    public Optional<Partitioning.Hash> hash() {
        return check.finding();
    }
}
