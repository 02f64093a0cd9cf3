package io.millrace.runtime.simulation;

import io.millrace.runtime.cluster.ClientThread;
import io.millrace.runtime.cluster.KafkaAccess;
import io.millrace.runtime.cluster.Platform;
import io.millrace.runtime.cluster.ProcessingLog;
import io.millrace.runtime.durable.Replicas;
import io.millrace.runtime.node.TaskRuntime;
import io.millrace.runtime.registry.Registry;
import io.millrace.runtime.state.Database;
import io.millrace.runtime.state.SimulatedDisk;
import io.millrace.runtime.wire.BatchProducer;
import io.millrace.runtime.wire.BlockConsumer;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;

/** One process of a node, from its start to its end: the real {@link TaskRuntime} on a simulated platform. */
final class Incarnation implements Platform {
    private static final long MEMORY_BYTES = 64 << 20;

    /** Unwinds the threads of a process that has been killed. */
    private static final class Killed extends Error {
        Killed() {
            super(null, null, false, false);
        }
    }

    final World world;
    final FakeKafka kafka;
    final String name;

    private final SimulatedDisk disk;
    private final List<ClientThread> threads = new ArrayList<>();
    private final TaskRuntime runtime;
    private Database database;
    long refusedUntilMillis;
    private boolean alive = true;
    private int steps;
    private int freezes;
    private long cutUntilMillis;

    Incarnation(
            World world, FakeKafka kafka, Workload workload, String name, UUID id, int workers, SimulatedDisk disk) {
        this.world = world;
        this.kafka = kafka;
        this.name = name;
        this.disk = disk;
        FakeCommands commands = new FakeCommands(this, workload);
        runtime = TaskRuntime.start(
                new TaskRuntime.Options(
                        new KafkaAccess(Workload.SERVICE_ID, Map.of(), this, Registry.NONE),
                        "simulated",
                        id,
                        SimulatedDisk.DIRECTORY,
                        workers,
                        MEMORY_BYTES,
                        kafka.topic(Workload.SLOTS).size(),
                        workload.moves,
                        ProcessingLog.OFF,
                        reason -> {
                            throw new AssertionError(name + " gave up: " + reason);
                        }),
                Facade.of(Admin.class, new FakeAdmin(this), this),
                commands);
        runtime.advertise("http://" + name.replace(' ', '-') + ":8088");
        world.add(new World.Actor(this, () -> commands.read(runtime::deploymentsChanged), true));
    }

    boolean isAlive() {
        return alive;
    }

    boolean isRunning() {
        return alive && freezes == 0;
    }

    boolean isConnected() {
        return world.now() >= cutUntilMillis;
    }

    /** Whether it is dead and has let go of its disk. */
    boolean isGone() {
        return database == null;
    }

    boolean isReady() {
        return runtime.isReady();
    }

    Replicas replicas() {
        return runtime.replicas();
    }

    Database database() {
        return database;
    }

    void requireAlive() {
        if (!alive) {
            throw new Killed();
        }
    }

    void run(Runnable step) {
        steps++;
        try {
            step.run();
        } catch (Killed expected) {
            // The thread is gone with its process.
        } finally {
            steps--;
            closeIfUnwound();
        }
    }

    void kill() {
        alive = false;
        world.remove(this);
        closeIfUnwound();
    }

    private void closeIfUnwound() {
        if (!alive && steps == 0 && database != null) {
            database.close();
            database = null;
        }
    }

    /** As on SIGTERM. */
    void stop() {
        runAside("shutdown", () -> {
            try {
                runtime.handOver();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            runtime.close();
            if (steps == 1) { // Otherwise a thread is stuck, and the process ends without it.
                threads.forEach(Incarnation::release);
                SimulatedDisk.flush(database);
            }
            kill();
        });
    }

    private static void release(ClientThread thread) {
        try {
            Method release = ClientThread.class.getDeclaredMethod("release");
            release.setAccessible(true);
            release.invoke(thread);
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof Killed killed ? killed : new AssertionError(e);
        }
    }

    /** Holds up the calling thread alone, while heartbeats go on. */
    void block(long millis) {
        world.runUntil(() -> !alive, millis);
        requireAlive();
    }

    /** As SIGSTOP does. */
    void freeze(long millis) {
        freezes++;
        block(millis);
        freezes--;
    }

    void cutOff(long millis) {
        cutUntilMillis = world.now() + millis;
    }

    @Override
    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    public <T> Consumer<T, T> consumer(Map<String, Object> settings, Deserializer<T> deserializer) {
        return Facade.of(
                Consumer.class,
                settings.containsKey("group.instance.id")
                        ? new FakeMember(this, settings)
                        : new FakeReader<>(this, settings, deserializer),
                this);
    }

    @Override
    public BlockConsumer blockConsumer(Map<String, Object> settings) {
        return new FakeBlockReader(consumer(settings, new ByteArrayDeserializer()));
    }

    @Override
    public BatchProducer batchProducer(Map<String, Object> settings) {
        return Facade.of(BatchProducer.class, new FakeProducer(this, settings), this);
    }

    @Override
    public Database database(Path directory, long memoryBytes, String clusterIdentity) {
        database = disk.open(memoryBytes, clusterIdentity);
        return database;
    }

    @Override
    public long wallMillis() {
        return world.wallMillis();
    }

    @Override
    public long steadyMillis() {
        return world.now();
    }

    @Override
    public void sleep(long millis) {
        // A thread that repeats a step sleeps only when it has nothing to do.
        if (!world.current().repeats()) {
            block(millis);
        }
    }

    @Override
    public <T> T take(BlockingQueue<T> queue, long millis) {
        return queue.poll();
    }

    @Override
    public void start(ClientThread thread, java.util.function.Consumer<String> onFatal) {
        threads.add(thread);
        world.add(new World.Actor(this, () -> step(thread), true));
    }

    private void step(ClientThread thread) {
        try {
            thread.tryStep();
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void runAside(String name, Runnable work) {
        if (alive) {
            world.add(new World.Actor(this, work, false));
        }
    }

    @Override
    public ScheduledExecutorService pool(String name, int threads) {
        return Facade.of(ScheduledExecutorService.class, new FakePool(this), this);
    }
}
