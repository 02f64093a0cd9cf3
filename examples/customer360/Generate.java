import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Changes a made-up shop's database at random. For each table it writes NAME.events, which has Debezium's records as
 * lines of key, tab and value, and NAME.csv, which has the rows that are left at the end.
 */
public final class Generate {
    private Generate() {}

    private static final class Table {
        final String name;
        final int keys;
        final List<String> columns;
        final Map<List<Object>, List<Object>> rows = new LinkedHashMap<>();
        final Path directory;
        final Writer events;

        Table(Path directory, String name, int keys, String... columns) throws IOException {
            this.name = name;
            this.keys = keys;
            this.columns = List.of(columns);
            this.directory = directory;
            this.events = Files.newBufferedWriter(directory.resolve(name + ".events"));
        }

        /** Writes the row, or deletes the one with its key if there is one. */
        void change(boolean deletes, Object... values) throws IOException {
            List<Object> row = Arrays.asList(values);
            List<Object> key = row.subList(0, keys);
            List<Object> before = deletes ? rows.remove(key) : rows.put(key, row);
            boolean gone = deletes && before != null;
            if (deletes && !gone) {
                rows.put(key, row);
            }
            String operation = gone ? "d" : before == null ? "c" : "u";
            events.write(json(key) + "\t{\"before\":" + json(before) + ",\"after\":" + json(gone ? null : row)
                    + ",\"source\":{\"table\":\"" + name + "\"},\"op\":\"" + operation + "\"}\n");
            if (gone) {
                events.write(json(key) + "\t\n");
            }
        }

        String json(List<Object> row) {
            if (row == null) {
                return "null";
            }
            StringJoiner fields = new StringJoiner(",", "{", "}");
            for (int at = 0; at < row.size(); at++) {
                Object value = row.get(at) instanceof BigDecimal decimal
                        ? Base64.getEncoder().encodeToString(decimal.unscaledValue().toByteArray())
                        : row.get(at);
                fields.add('"' + columns.get(at) + "\":" + (value instanceof String ? "\"" + value + '"' : value));
            }
            return fields.toString();
        }

        void finish() throws IOException {
            events.close();
            List<String> lines = new ArrayList<>(List.of(String.join(",", columns)));
            rows.values()
                    .forEach(row -> lines.add(row.stream().map(String::valueOf).collect(Collectors.joining(","))));
            Files.write(directory.resolve(name + ".csv"), lines);
        }
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 2 || !arguments[1].matches("[1-9][0-9]{2,8}")) {
            System.err.println("Usage: java Generate.java DIRECTORY CHANGES (at least 100)");
            System.exit(2);
        }
        Path directory = Files.createDirectories(Path.of(arguments[0]));
        int changes = Integer.parseInt(arguments[1]);
        int people = changes / 100;
        Table customers = new Table(directory, "customers", 1, "id", "email", "address_id");
        Table addresses = new Table(directory, "addresses", 1, "id", "street", "city");
        Table orders = new Table(directory, "orders", 1, "id", "customer_id", "placed");
        Table lines = new Table(directory, "order_lines", 2, "order_id", "line", "quantity", "price");
        Random random = new Random(360);
        for (long change = 0; change < changes; change++) {
            boolean deletes = random.nextInt(8) == 0;
            int person = random.nextInt(people);
            int order = random.nextInt(10 * people);
            int table = random.nextInt(20);
            if (table == 0) {
                customers.change(deletes, person, "customer" + person + "@example.com", random.nextInt(people));
            } else if (table == 1) {
                addresses.change(deletes, person, random.nextInt(99) + " Mill Lane", "Town " + random.nextInt(40));
            } else if (table < 8) {
                // Writing an order again moves it to another customer. A few customers have far more than the rest.
                orders.change(deletes, order, random.nextInt(1 + person), 1_700_000_000_000L + change);
            } else {
                BigDecimal price = BigDecimal.valueOf(random.nextInt(20_000), 2);
                lines.change(deletes, order, random.nextInt(3), 1 + random.nextInt(4), price);
            }
        }
        for (Table table : List.of(customers, addresses, orders, lines)) {
            table.finish();
        }
    }
}
