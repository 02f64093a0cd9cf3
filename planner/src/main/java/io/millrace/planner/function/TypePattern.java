package io.millrace.planner.function;

import static java.util.stream.Collectors.joining;

import io.millrace.planner.type.SqlType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The SQL types that a Java type in a function's signature stands for. */
public sealed interface TypePattern {
    /** This pattern and all within it. */
    default Stream<TypePattern> walk() {
        Stream<TypePattern> parts = Stream.empty();
        if (this instanceof ArrayOf array) {
            parts = Stream.of(array.element());
        } else if (this instanceof MapOf map) {
            parts = Stream.of(map.key(), map.value());
        } else if (this instanceof RecordOf record) {
            parts = record.fields().stream();
        } else if (this instanceof LambdaOf lambda) {
            parts = Stream.concat(lambda.parameters().stream(), Stream.of(lambda.result()));
        }
        return Stream.concat(Stream.of(this), parts.flatMap(TypePattern::walk));
    }

    record Exact(SqlType type) implements TypePattern {
        @Override
        public String toString() {
            return type.toString();
        }
    }

    /** A STRING that reaches the function as what a static method makes of it. */
    record Parsed(Method parser) implements TypePattern {
        @Override
        public String toString() {
            return "STRING";
        }
    }

    /** A word such as HOURS, which a plan holds as a STRING. */
    record Unit() implements TypePattern {
        @Override
        public String toString() {
            return "UNIT";
        }
    }

    record Variable(String name, Bound bound) implements TypePattern {
        @Override
        public String toString() {
            return name;
        }
    }

    enum Bound {
        ANY,
        ORDERED,
        DECIMAL,
        STRUCT
    }

    record ArrayOf(TypePattern element) implements TypePattern {
        @Override
        public String toString() {
            return "ARRAY<" + element + ">";
        }
    }

    record MapOf(TypePattern key, TypePattern value) implements TypePattern {
        @Override
        public String toString() {
            return "MAP<" + key + ", " + value + ">";
        }
    }

    /** A STRUCT that a function sees as a record, whose components give the fields their names in upper case. */
    record RecordOf(List<String> names, List<TypePattern> fields) implements TypePattern {
        @Override
        public String toString() {
            return IntStream.range(0, names.size())
                    .mapToObj(at -> names.get(at) + " " + fields.get(at))
                    .collect(joining(", ", "STRUCT<", ">"));
        }
    }

    record LambdaOf(List<TypePattern> parameters, TypePattern result) implements TypePattern {
        @Override
        public String toString() {
            return parameters.stream().map(TypePattern::toString).collect(joining(", ", "(", ") => ")) + result;
        }
    }
}
