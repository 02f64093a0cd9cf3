package io.millrace.cli.demo;

import io.millrace.client.Client;
import io.millrace.client.Failure;
import io.millrace.client.Json;
import io.millrace.client.Receipt;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Places orders for as long as it is open: a burst, so that there is something to see, then a few each second. */
final class OrderFeed implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OrderFeed.class);
    private static final List<String> ITEMS = List.of("espresso", "latte", "tea", "croissant", "cheesecake");
    private static final List<String> CITIES = List.of("Lisbon", "Oslo", "Nairobi", "Osaka", "São Paulo", "Toronto");
    private static final int BURST = 200;
    private static final long PAUSE_MILLIS = 250;

    private final Client client;
    private final SplittableRandom random = new SplittableRandom(1);
    private final Thread thread = new Thread(this::trickle, "millrace-demo-orders");
    private long lastId;

    OrderFeed(Client client) throws InterruptedException {
        this.client = client;
        place(BURST);
        thread.setDaemon(true);
        thread.start();
    }

    private void trickle() {
        try {
            while (true) {
                Thread.sleep(PAUSE_MILLIS);
                try {
                    place(1);
                } catch (Failure e) { // The user may have dropped the stream, and may yet create it again.
                    LOG.debug("An order was not placed: {}", e.getMessage());
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void place(int count) throws InterruptedException {
        Receipt receipt = client.insert(
                "orders", Stream.generate(this::order).limit(count).toList());
        if (receipt.problem() != null) {
            throw new Failure(receipt.problem());
        }
    }

    private String order() {
        return Json.object()
                .put("id", ++lastId)
                .put("item", pick(ITEMS))
                .put("city", pick(CITIES))
                .put("quantity", 1 + random.nextInt(random.nextInt(6) == 0 ? 12 : 3))
                .toString();
    }

    /** Favours the early choices, so that the totals differ. */
    private String pick(List<String> choices) {
        return choices.get(Math.min(random.nextInt(choices.size()), random.nextInt(2 * choices.size())));
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
