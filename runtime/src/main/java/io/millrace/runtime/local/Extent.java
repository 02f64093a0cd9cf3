package io.millrace.runtime.local;

import io.millrace.planner.plan.Scan;
import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.fetch.ExpectedTopic;
import io.millrace.runtime.task.Input;
import io.millrace.runtime.task.Task;
import io.millrace.sql.error.ErrorCode;
import io.millrace.sql.error.SqlException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * A scan's topic as its query found it, with offsets by partition.
 *
 * @param starts where the scan says to begin
 * @param oldest the first that the topic still had. Empty unless the bounds were asked for, as are the ends
 * @param ends where readers of committed records stopped just then
 */
record Extent(ExpectedTopic topic, List<Long> starts, List<Long> oldest, List<Long> ends) {
    static CompletableFuture<Extent> locate(Scan scan, boolean fromBeginning, boolean needsBounds, Brokers brokers) {
        return brokers.topic(scan.topic()).thenCompose(found -> {
            Brokers.Topic topic = found.orElseThrow(() -> SqlException.of(ErrorCode.TOPIC_NOT_FOUND)
                    .because("topic %s of %s has been deleted", scan.topic(), scan.source()));
            ExpectedTopic expected = new ExpectedTopic(scan.topic(), topic.id(), topic.partitions());
            return starts(scan, fromBeginning, expected, brokers)
                    .thenCompose(starts -> needsBounds
                            ? offsets(expected, Brokers.Mark.OLDEST, brokers)
                                    .thenCombine(
                                            offsets(expected, Brokers.Mark.LAST_STABLE, brokers),
                                            (oldest, ends) -> new Extent(expected, starts, oldest, ends))
                            : CompletableFuture.completedFuture(new Extent(expected, starts, List.of(), List.of())));
        });
    }

    private static CompletableFuture<List<Long>> starts(
            Scan scan, boolean fromBeginning, ExpectedTopic topic, Brokers brokers) {
        List<Long> chosen = scan.survey().startOffsets();
        if (chosen.isEmpty()) {
            return offsets(topic, fromBeginning ? Brokers.Mark.OLDEST : Brokers.Mark.LAST_STABLE, brokers);
        }
        if (chosen.size() != topic.partitions()) {
            throw SqlException.of(ErrorCode.UNAVAILABLE)
                    .because("the partitions of topic %s changed while the query was starting", topic.name());
        }
        return CompletableFuture.completedFuture(chosen);
    }

    private static CompletableFuture<List<Long>> offsets(ExpectedTopic topic, Brokers.Mark mark, Brokers brokers) {
        return Brokers.all(IntStream.range(0, topic.partitions())
                .mapToObj(partition -> brokers.offset(new TopicPartition(topic.name(), partition), mark))
                .toList());
    }

    /** Makes the task's inputs on this topic end where the topic did, if that is known. */
    void bound(Task task) {
        for (Input input : task.inputs()) {
            if (!ends.isEmpty() && input.topic().equals(topic.name())) {
                input.endAt(ends.get(input.partition()));
            }
        }
    }
}
