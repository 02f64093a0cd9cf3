package io.millrace.planner;

import io.millrace.planner.WithClause.Name;
import io.millrace.planner.catalog.Source;
import io.millrace.planner.catalog.SourceColumn;
import io.millrace.planner.plan.FormatSpec;
import io.millrace.planner.schema.Schemas;
import java.util.Locale;

/** The key or the value of a record, and the properties that concern it. */
enum Side {
    KEY(
            SourceColumn.Role.KEY,
            Name.KEY_FORMAT,
            Name.KEY_DELIMITER,
            Name.KEY_SCHEMA_ID,
            Name.KEY_SCHEMA_FULL_NAME,
            Name.KEY_PROTOBUF_NULLABLE_REPRESENTATION),
    VALUE(
            SourceColumn.Role.VALUE,
            Name.VALUE_FORMAT,
            Name.VALUE_DELIMITER,
            Name.VALUE_SCHEMA_ID,
            Name.VALUE_SCHEMA_FULL_NAME,
            Name.VALUE_PROTOBUF_NULLABLE_REPRESENTATION);

    final SourceColumn.Role role;
    final Name format;
    final Name delimiter;
    final Name schemaId;
    final Name fullName;
    final Name nulls;

    Side(SourceColumn.Role role, Name format, Name delimiter, Name schemaId, Name fullName, Name nulls) {
        this.role = role;
        this.format = format;
        this.delimiter = delimiter;
        this.schemaId = schemaId;
        this.fullName = fullName;
        this.nulls = nulls;
    }

    FormatSpec formatOf(Source source) {
        return this == KEY ? source.keyFormat() : source.valueFormat();
    }

    String subject(String topic) {
        return Schemas.subject(topic, this == KEY);
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
