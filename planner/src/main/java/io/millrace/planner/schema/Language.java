package io.millrace.planner.schema;

/** The languages that schemas are written in, named as a registry names them. */
public enum Language {
    AVRO,
    PROTOBUF,
    JSON
}
