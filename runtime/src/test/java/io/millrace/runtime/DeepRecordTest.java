package io.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.Language;
import io.millrace.planner.schema.Registered;
import io.millrace.planner.schema.SchemaText;
import io.millrace.planner.type.SqlType;
import io.millrace.planner.type.SqlType.Column;
import io.millrace.runtime.format.Formats;
import io.millrace.runtime.format.PayloadReader;
import io.millrace.runtime.row.Row;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeepRecordTest {
    /** Groups of an unknown field nest without any help from the schema. */
    @Test
    void protobufGroupsNestOnlySoDeep() {
        SchemaText schema =
                new SchemaText(Language.PROTOBUF, "syntax = \"proto3\"; message M { int32 n = 1; }", List.of());
        PayloadReader reader = Formats.reader(
                new FormatSpec("PROTOBUF", true, Map.of(), new Registered(7, schema)),
                List.of(new Column("N", SqlType.INTEGER)),
                new int[] {0});

        read(reader, 400);
        assertThatThrownBy(() -> read(reader, 501)).hasMessageContaining("field number 9 is malformed");
    }

    private static void read(PayloadReader reader, int depth) {
        byte[] payload = HexFormat.of().parseHex("000000000700" + "4b".repeat(depth) + "4c".repeat(depth));
        reader.read(payload, 0, payload.length, new Row(1));
    }
}
