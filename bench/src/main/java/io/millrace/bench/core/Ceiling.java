package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.bench.race.Cost;
import io.millrace.client.Failure;
import java.io.IOException;
import java.time.Duration;

/** What merely reading the bids costs, as a {@link ReaderProcess} does. */
record Ceiling(Child process, Input input) implements AutoCloseable {
    static Ceiling launch(Checkout checkout, Broker broker, Input input) throws IOException {
        ProcessBuilder command = Child.java(ReaderProcess.class, broker.address(), input.bidsTopic());
        return new Ceiling(new Child("The reader", command, checkout.scratch("reader.log")), input);
    }

    /** At least once, since the first reading waits for the JVM to start. */
    void warmUp(Duration length) throws IOException {
        Duration worked = Duration.ZERO;
        do {
            worked = worked.plus(time().elapsed());
        } while (worked.compareTo(length) < 0);
    }

    Cost time() throws IOException {
        Duration cpuBefore = process.cpuTime();
        long startNanos = System.nanoTime();
        process.tell("read");
        long count = Long.parseLong(process.await(ReaderProcess.READ));
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
        if (count != input.bids()) {
            throw new Failure("The reader found " + count + " bids, and not " + input.bids() + ".");
        }
        return new Cost(elapsed, process.cpuTime().minus(cpuBefore));
    }

    @Override
    public void close() {
        process.close();
    }
}
