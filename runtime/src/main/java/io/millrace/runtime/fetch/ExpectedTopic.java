package io.millrace.runtime.fetch;

import io.millrace.runtime.cluster.Brokers;
import io.millrace.runtime.task.TaskFailure;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A topic as a query knew it when it was created. A recreated topic reuses offsets, so only its id gives it away. */
public record ExpectedTopic(String name, @Nullable String id, int partitions) {
    public static final int ANY = -1;

    /** Fails with a {@link TaskFailure} if any of them has changed. */
    public static CompletableFuture<?> verify(
            List<ExpectedTopic> topics, Function<String, CompletableFuture<Optional<Brokers.Topic>>> lookup) {
        return Brokers.all(topics.stream()
                .map(topic -> lookup.apply(topic.name).thenAccept(topic::compare))
                .toList());
    }

    private void compare(Optional<Brokers.Topic> actual) {
        if (actual.isEmpty()) {
            throw new TaskFailure("topic " + name + " has been deleted. Drop the query");
        }
        Brokers.Topic topic = actual.get();
        if (id != null && topic.id() != null && !id.equals(topic.id())) {
            throw new TaskFailure("topic " + name + " was deleted and created again, so its offsets mean something else"
                    + " now. Create the query again");
        }
        if (partitions != ANY && partitions != topic.partitions()) {
            throw new TaskFailure(("topic %s has %d partitions, but was declared with %d. Declare it again and create"
                            + " the query again, so that it reads them all")
                    .formatted(name, topic.partitions(), partitions));
        }
    }
}
