package io.millrace.bench.core;

import io.millrace.bench.harness.Broker;
import io.millrace.bench.harness.Checkout;
import io.millrace.bench.harness.Child;
import io.millrace.bench.race.Engine;
import io.millrace.bench.race.Job;
import io.millrace.bench.race.Pass;
import io.millrace.server.boot.TemporaryDirectory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Kafka Streams, which runs in a {@link StreamsProcess}. */
final class StreamsEngine implements Engine {
    private final Broker broker;
    private final TemporaryDirectory data;
    private final Child process;
    private @Nullable Job job;
    private String applicationId = "";
    private List<TopicPartition> repartitions = List.of();

    StreamsEngine(Checkout checkout, Broker broker, Input input, int commitMillis) throws IOException {
        this.broker = broker;
        data = new TemporaryDirectory(checkout.scratch("state"));
        ProcessBuilder command = Child.java(
                StreamsProcess.class,
                broker.address(),
                data.path().toString(),
                Integer.toString(commitMillis),
                input.bidsTopic(),
                input.auctionsTopic());
        process = new Child("Kafka Streams", command, checkout.scratch("streams.log"));
    }

    @Override
    public void start(Job job, String sinkTopic) throws IOException {
        this.job = job;
        Workload workload = Workload.valueOf(job.name().toUpperCase(Locale.ROOT));
        applicationId = "app-" + sinkTopic;
        broker.createTopic(sinkTopic);
        repartitions = workload == Workload.REGROUP
                ? Broker.partitions(applicationId + "-" + StreamsTopology.BY_BIDDER + "-repartition")
                : List.of();
        process.tell(workload + " " + applicationId + " " + sinkTopic);
        process.await(StreamsProcess.RUNNING);
    }

    @Override
    public OptionalLong finishNanos() {
        process.checkAlive();
        Map<TopicPartition, Long> committed = new HashMap<>(broker.committedOffsets(applicationId));
        repartitions.forEach(partition -> committed.putIfAbsent(partition, 0L));
        return Pass.finishNanos(broker, Objects.requireNonNull(job).partitions(), committed);
    }

    @Override
    public List<Child> processes() {
        return List.of(process);
    }

    @Override
    public void stop() throws IOException {
        process.tell("stop");
        process.await(StreamsProcess.STOPPED);
        broker.deleteTopics(topic -> topic.startsWith(applicationId));
    }

    @Override
    public void close() throws IOException {
        process.close();
        data.close();
    }
}
