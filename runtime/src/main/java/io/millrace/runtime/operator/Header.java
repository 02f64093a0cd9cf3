package io.millrace.runtime.operator;

import org.jspecify.annotations.Nullable;

/** A header of a Kafka record. */
public record Header(String name, byte @Nullable [] value) {}
