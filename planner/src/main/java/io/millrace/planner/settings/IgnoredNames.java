package io.millrace.planner.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The names that ksqlDB, Kafka Streams and Kafka's clients know and that no statement acts on. Clients send them, so a
 * request may hold them, but they go no further: that is why a request cannot name a broker, a class or a file.
 */
final class IgnoredNames {
    private static final String KSQL = """
            listeners ksql.advertised.listener ksql.internal.listener ksql.service.id ksql.extension.dir
            ksql.schema.registry.url ksql.max.push.queries ksql.idle.connection.timeout.seconds
            ksql.server.command.response.timeout.ms ksql.internal.topic.replicas ksql.internal.topic.min.insync.replicas
            ksql.heartbeat.enable ksql.lag.reporting.enable ksql.hidden.topics ksql.queries.file
            ksql.fail.on.production.error
            ksql.suppress.enabled ksql.suppress.buffer.size.bytes ksql.create.or.replace.enabled ksql.lambdas.enabled
            ksql.headers.columns.enabled ksql.rowpartition.rowoffset.enabled ksql.source.table.materialization.enabled
            ksql.runtime.feature.shared.enabled ksql.nested.error.set.null ksql.cast.strings.preserve.nulls
            ksql.sink.partitions ksql.sink.replicas ksql.sink.window.change.log.additional.retention
            ksql.persistent.prefix ksql.transient.prefix ksql.pull.queries.enable ksql.udfs.enabled
            ksql.udf.collect.metrics ksql.udf.enable.security.manager ksql.metrics.tags.custom
            ksql.query.persistent.active.limit ksql.query.retry.backoff.initial.ms ksql.query.retry.backoff.max.ms
            ksql.query.error.max.queue.size ksql.query.status.running.threshold.seconds
            ksql.query.persistent.max.bytes.buffering.total ksql.query.transient.max.bytes.buffering.total
            ksql.query.pull.max.qps ksql.query.pull.max.concurrent.requests
            ksql.query.pull.interpreter.enabled ksql.query.pull.range.scan.enabled
            ksql.query.pull.limit.clause.enabled ksql.query.pull.metrics.enabled ksql.query.pull.thread.pool.size
            ksql.query.pull.router.thread.pool.size ksql.query.pull.max.hourly.bandwidth.megabytes
            ksql.query.pull.consistency.token.enabled ksql.query.pull.forwarding.timeout.ms
            ksql.query.push.v2.enabled ksql.query.push.v2.continuation.tokens.enabled ksql.query.push.v2.alos.enabled
            ksql.query.push.v2.registry.installed ksql.query.push.v2.interpreter.enabled
            ksql.query.push.v2.new.latest.delay.ms ksql.query.push.v2.latest.reset.age.ms
            ksql.query.push.v2.max.catchup.consumers ksql.query.push.v2.catchup.consumer.msg.window
            """;

    private static final String STREAMS = """
            acceptable.recovery.lag application.id application.server buffered.records.per.partition
            built.in.metrics.version commit.interval.ms default.client.supplier default.deserialization.exception.handler
            default.dsl.store default.key.serde default.value.serde default.production.exception.handler
            default.timestamp.extractor deserialization.exception.handler dsl.store.suppliers.class group.protocol
            log.summary.interval.ms max.task.idle.ms max.warmup.replicas num.standby.replicas num.stream.threads poll.ms
            probing.rebalance.interval.ms processing.exception.handler processing.guarantee processor.wrapper.class
            production.exception.handler rack.aware.assignment.non_overlap_cost rack.aware.assignment.strategy
            rack.aware.assignment.tags rack.aware.assignment.traffic_cost repartition.purge.interval.ms
            replication.factor rocksdb.config.setter state.cleanup.delay.ms state.dir task.assignor.class task.timeout.ms
            topology.optimization upgrade.from window.size.ms windowed.inner.class.serde
            windowstore.changelog.additional.retention.ms __emit.interval.ms.kstreams.windowed.aggregation__
            __emit.interval.ms.kstreams.outer.join.spurious.results.fix__
            """;

    private static final String CLIENTS = """
            acks allow.auto.create.topics auto.commit.interval.ms batch.size bootstrap.servers buffer.memory check.crcs
            client.dns.lookup client.id client.rack compression.gzip.level compression.lz4.level compression.type
            compression.zstd.level connections.max.idle.ms default.api.timeout.ms delivery.timeout.ms enable.auto.commit
            enable.idempotence enable.metrics.push exclude.internal.topics fetch.max.bytes fetch.max.wait.ms
            fetch.min.bytes group.id group.instance.id group.remote.assignor heartbeat.interval.ms interceptor.classes
            isolation.level key.deserializer key.serializer linger.ms max.block.ms max.in.flight.requests.per.connection
            max.partition.fetch.bytes max.poll.interval.ms max.poll.records max.request.size metadata.max.age.ms
            metadata.max.idle.ms metadata.recovery.rebootstrap.trigger.ms metadata.recovery.strategy metric.reporters
            metrics.num.samples metrics.recording.level metrics.sample.window.ms partition.assignment.strategy
            partitioner.adaptive.partitioning.enable partitioner.availability.timeout.ms partitioner.class
            partitioner.ignore.keys receive.buffer.bytes reconnect.backoff.max.ms reconnect.backoff.ms request.timeout.ms
            retries retry.backoff.max.ms retry.backoff.ms security.protocol security.providers send.buffer.bytes
            session.timeout.ms socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms
            transaction.timeout.ms transactional.id value.deserializer value.serializer
            """;

    static final Set<String> NAMES =
            Arrays.stream((KSQL + STREAMS + CLIENTS).split("\\s+")).collect(Collectors.toUnmodifiableSet());

    /** Families with too many members to list, or with names of the user's own. */
    private static final List<String> FAMILIES = List.of(
            "ssl.", "sasl.", "topic.", "client.tag.", "ksql.functions.", "ksql.logging.", "ksql.schema.registry.");

    private IgnoredNames() {}

    static boolean contains(String name) {
        return NAMES.contains(name) || FAMILIES.stream().anyMatch(name::startsWith);
    }
}
