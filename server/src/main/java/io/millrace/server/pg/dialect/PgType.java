package io.millrace.server.pg.dialect;

import io.millrace.planner.type.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Postgres types that values travel as. Each kind of Millrace's is sent as the first that stands for it. */
public enum PgType {
    BOOL(16, 1000, 1, "boolean", SqlType.Kind.BOOLEAN),
    INT4(23, 1007, 4, "integer", SqlType.Kind.INTEGER),
    INT8(20, 1016, 8, "bigint", SqlType.Kind.BIGINT),
    FLOAT8(701, 1022, 8, "double precision", SqlType.Kind.DOUBLE),
    NUMERIC(1700, 1231, -1, "numeric", SqlType.Kind.DECIMAL),
    TEXT(25, 1009, -1, "text", SqlType.Kind.STRING),
    BYTEA(17, 1001, -1, "bytea", SqlType.Kind.BYTES),
    DATE(1082, 1182, 4, "date", SqlType.Kind.DATE),
    TIME(1083, 1183, 8, "time without time zone", SqlType.Kind.TIME),
    TIMESTAMPTZ(1184, 1185, 8, "timestamp with time zone", SqlType.Kind.TIMESTAMP),
    JSON(114, 199, -1, "json", SqlType.Kind.STRING),
    INT2(21, 1005, 2, "smallint", SqlType.Kind.INTEGER),
    OID(26, 1028, 4, "oid", SqlType.Kind.BIGINT),
    FLOAT4(700, 1021, 4, "real", SqlType.Kind.DOUBLE),
    VARCHAR(1043, 1015, -1, "character varying", SqlType.Kind.STRING),
    BPCHAR(1042, 1014, -1, "character", SqlType.Kind.STRING),
    NAME(19, 1003, 64, "name", SqlType.Kind.STRING),
    UUID(2950, 2951, 16, "uuid", SqlType.Kind.STRING),
    TIMESTAMP(1114, 1115, 8, "timestamp without time zone", SqlType.Kind.TIMESTAMP);

    private static final List<PgType> ALL = List.of(values());

    private final int oid;
    private final int arrayOid;
    private final int size;
    private final String title;
    private final SqlType.Kind kind;

    PgType(int oid, int arrayOid, int size, String title, SqlType.Kind kind) {
        this.oid = oid;
        this.arrayOid = arrayOid;
        this.size = size;
        this.title = title;
        this.kind = kind;
    }

    /** The type of this oid, or of its elements. */
    public static @Nullable PgType withOid(int oid) {
        for (PgType type : ALL) {
            if (type.oid == oid || type.arrayOid == oid) {
                return type;
            }
        }
        return null;
    }

    /** Postgres has no maps, and no arrays of arrays, so those travel as JSON, as structs do. */
    public static PgType of(SqlType type) {
        for (PgType candidate : ALL) {
            if (candidate.kind == type.kind()) {
                return candidate;
            }
        }
        return type.kind() == SqlType.Kind.NULL ? TEXT : JSON;
    }

    /** Whether it travels as a Postgres array. */
    public static boolean isArray(SqlType type) {
        return type instanceof SqlType.ArrayType array && of(array.element()) != JSON;
    }

    public static int oidOf(SqlType type) {
        return isArray(type) ? of(((SqlType.ArrayType) type).element()).arrayOid : of(type).oid;
    }

    public static int modifierOf(SqlType type) {
        return type instanceof SqlType.DecimalType decimal ? (decimal.precision() << 16 | decimal.scale()) + 4 : -1;
    }

    public int oid() {
        return oid;
    }

    public int arrayOid() {
        return arrayOid;
    }

    /** In bytes, or -1 if it varies. */
    public int size() {
        return size;
    }

    /** As the SQL standard calls it. */
    String title() {
        return title;
    }

    public SqlType.Kind kind() {
        return kind;
    }

    /** As Postgres's catalog calls it. */
    public String label() {
        return Names.lower(name());
    }
}
